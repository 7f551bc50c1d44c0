"""Metastores for tests, which one `lakeward` process keeps."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, NoReturn, cast

from .errors import LakewardError, NotEmulated, SqlError
from .extras import require
from .pipe import Pipe
from .results import Parameters, Result
from .values import decode_result, encode_parameters, quote

if TYPE_CHECKING:
    from databricks.sdk import AccountClient, WorkspaceClient
    from databricks.sql.client import Connection
    from pyspark.sql import SparkSession


def find_program() -> str:
    """The `lakeward` program: the one that `LAKEWARD` names, the one that came with this package, or any other."""
    folders = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    program = os.environ.get("LAKEWARD") or shutil.which("lakeward", path=folders)
    if program is None:
        raise LakewardError("The lakeward program was not found. Put it on the PATH, or name it in LAKEWARD.")
    return program


class Lakeward:
    """Runs the set-up once, and hands out copies of the resulting metastore.

    The arguments are those of the command line, such as `"--demo"` or `"governance/", "--var", "env=dev"`.
    """

    def __init__(self, *arguments: str | os.PathLike[str], folder: str | os.PathLike[str] | None = None) -> None:
        with ExitStack() as resources:
            messages = resources.enter_context(tempfile.TemporaryFile())
            process = subprocess.Popen(
                [find_program(), "pipe", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=messages,
                cwd=folder,
                env={"LAKEWARD_PYTHON": sys.executable, **os.environ},
            )
            # Leaving it closes its input, at which it ends.
            resources.enter_context(process)
            assert process.stdin and process.stdout
            self._pipe = Pipe(process.stdout, process.stdin)
            is_ready = bool(process.stdout.readline())
            messages.seek(0)
            #: What the set-up warned of, such as cells that were not run.
            self.warnings = messages.read().decode(errors="replace").strip()
            if not is_ready:
                raise LakewardError(f"The set-up failed:\n{self.warnings}")
            self._resources = resources.pop_all()

    @contextmanager
    def metastore(self) -> Iterator[Metastore]:
        """A copy of the metastore. Nothing that is done to it reaches another copy."""
        session = self._pipe.request("new_metastore")
        with ExitStack() as resources:
            resources.callback(self._pipe.request, "close_metastore", session=session)
            yield Metastore(self._pipe, session, resources)

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Lakeward:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class User:
    """A session of one user, service principal or group."""

    def __init__(self, pipe: Pipe, session: list[int], resources: ExitStack) -> None:
        self._pipe = pipe
        self._session = session
        self._resources = resources

    def sql(self, statement: str, parameters: Parameters = None) -> Result:
        """Runs one statement, or raises `SqlError`. The parameters are the values of `:name` or `?` markers."""
        encoded = encode_parameters(parameters)
        return decode_result(self._pipe.request("sql", session=self._session, text=statement, parameters=encoded))

    def spark(self) -> SparkSession:
        """A PySpark session that shares this one's current schema and temporary views."""
        require("pyspark")
        from .spark import create_session

        return cast("SparkSession", create_session(SparkBackend(self)))

    def workspace_client(self) -> WorkspaceClient:
        """A client of Databricks' SDK, signed in as this user."""
        server = self._server()
        client = require("databricks.sdk").WorkspaceClient(host=server["url"], token=server["token"], auth_type="pat")
        return cast("WorkspaceClient", client)

    def account_client(self) -> AccountClient:
        """Like `workspace_client`, for the account."""
        server = self._server()
        client = require("databricks.sdk").AccountClient(
            host=server["url"], token=server["token"], auth_type="pat", account_id=server["account_id"]
        )
        return cast("AccountClient", client)

    def connect(self) -> Connection:
        """A DB-API connection of Databricks' SQL connector, with a session of its own. It closes with the metastore."""
        server = self._server()
        path = f"/sql/1.0/warehouses/{server['warehouse_id']}"
        connection = require("databricks.sql").connect(
            server["url"], path, server["token"], _connection_uri=server["url"] + path, enable_telemetry=False
        )
        self._resources.callback(connection.close)
        return cast("Connection", connection)

    def _server(self) -> Any:
        return self._pipe.request("server", session=self._session)


class Metastore(User):
    """A metastore, with the admin's session on it."""

    def as_user(self, principal: str) -> User:
        """A new session of a user, a service principal or a group. It cannot switch to anyone else."""
        session = self._pipe.request("new_session", session=self._session, principal=principal)
        return User(self._pipe, session, self._resources)

    def assert_can(self, principal: str, privileges: str, on: str) -> None:
        """Fails, with the reason, unless the principal can use these privileges: `"SELECT", "TABLE a.b.c"`."""
        __tracebackhide__ = True
        self._assert(principal, f"CAN {privileges} ON {on}")

    def assert_cannot(self, principal: str, privileges: str, on: str) -> None:
        """Fails, with the grant that allows it, if the principal can use any of them on the object or within it."""
        __tracebackhide__ = True
        self._assert(principal, f"CANNOT {privileges} ON {on}")

    def _assert(self, principal: str, claim: str) -> None:
        __tracebackhide__ = True
        try:
            self.sql(f"ASSERT {quote(principal)} {claim}")
        except SqlError as error:
            if error.error_class != "ASSERTION_FAILED":
                raise
            raise AssertionError("\n".join(filter(None, [error.message, error.hint]))) from None


class SparkBackend:
    """What a Spark session needs of a user's session. A test has no findings to keep, so all errors are just raised."""

    def __init__(self, user: User) -> None:
        self._user = user

    def sql(self, statement: str, parameters: Parameters = None) -> Result:
        return self._user.sql(statement, parameters)

    def probe(self, statement: str) -> Result:
        return self._user.sql(statement)

    def unsupported(self, error: NotEmulated) -> NoReturn:
        raise error
