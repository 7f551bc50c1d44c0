//! The shell, through a pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};

use crate::support::{BINARY, Scratch};

/// The line editor's sign that it has the keyboard, and so that Ctrl-C and Tab are keys.
const READY: &str = "\u{1b}[?2004h";
const FINISHED_LINE: &str = "\u{1b}[?2004l";

struct Shell(PtySession);

impl Shell {
    fn open(home: &Scratch, arguments: &[&str], environment: &[(&str, &str)]) -> Self {
        let mut command = std::process::Command::new(BINARY);
        command.args(arguments).current_dir(home.path()).env_clear().env("HOME", home.path()).env("TERM", "xterm");
        command.envs(environment.iter().copied());
        let mut shell = Self(spawn_command(command, Some(60_000)).unwrap());
        shell.wait_for(READY);
        shell
    }

    fn demo(home: &Scratch) -> Self {
        Self::open(home, &["--demo"], &[("NO_COLOR", "1")])
    }

    fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) -> String {
        // The terminal library makes a character of each byte.
        let bytes: Vec<_> = self.0.exp_string(text).unwrap().chars().map(|byte| u8::try_from(byte).unwrap()).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Types the keys and Enter, and checks what is printed before the next prompt.
    #[track_caller]
    fn check(&mut self, keys: &str, pieces: &[&str]) -> String {
        self.press(&format!("{keys}\r"));
        self.wait_for(FINISHED_LINE);
        let printed = self.wait_for(READY);
        pieces.iter().for_each(|piece| assert!(printed.contains(piece), "{piece:?} is not in:\n{printed}"));
        printed
    }
}

#[test]
fn the_prompt_follows_the_user_and_the_schema() {
    let home = Scratch::with(&[]);
    let mut shell = Shell::demo(&home);
    shell.wait_for("admin@example.com main.default> ");
    shell.check("USE\rbookshop.sales;", &["OK"]);
    shell.check(r"\as fay@example.com", &[]);
    shell.wait_for("fay@example.com bookshop.sales> ");
    shell.check("DESCRIBE invoices;", &["[INSUFFICIENT_PERMISSIONS]", "hint: "]);
    shell.check(r"\as nobody", &["nobody"]);
    shell.check(r"\as", &[]);
    shell.wait_for("admin@example.com bookshop.sales> ");
    shell.press("\u{4}");
    shell.0.exp_eof().unwrap();
}

#[test]
fn ctrl_c_drops_the_line() {
    let home = Scratch::with(&[]);
    let mut shell = Shell::demo(&home);
    shell.press("DROP CATALOG\rbookshop CASCADE\u{3}");
    shell.wait_for(READY);
    shell.check("SHOW CATALOGS;", &["bookshop"]);
}

#[test]
fn a_forgotten_semicolon_is_no_trap() {
    let home = Scratch::with(&[]);
    let mut shell = Shell::demo(&home);
    shell.press("DROP CATALOG bookshop CASCADE\r");
    shell.wait_for("end with ;");
    shell.check(r"\tree bookshop", &["was not run", "customers"]);
    shell.check("SELECT 'a\r\\q\r' AS still_here;", &["still_here"]);
    shell.check("help revoke", &["ON securable FROM principal"]);
}

#[test]
fn tab_completes_what_fits_the_place() {
    let home = Scratch::with(&[]);
    let mut shell = Shell::open(&home, &["--demo", "--echo"], &[("NO_COLOR", "1")]);
    shell.check(
        "revo\t use sc\t, MODI\t on schema books\t.sa\t from data\t;",
        &["revoke use schema, MODIFY on schema bookshop.sales from `data-eng`;"],
    );
    shell.check("ASSERT fay@\t CANNOT SEL\t ON bookshop.sales.inv\t;", &["`fay@example.com` CANNOT SELECT ON", "OK"]);
    shell.check("SHOW GRANTS `account u\t ON CATALOG books\t;", &["`account users` ON CATALOG bookshop;"]);
    shell.check("COMMENT ON COLUMN bookshop.raw.orders.ordere\t IS 'sel\t';", &["orders.ordered_at IS 'sel';"]);
    shell.check("\\form\t mark\t", &["The format is markdown."]);
}

#[test]
fn each_command() {
    let home = Scratch::with(&[("my script.sql", "SHOW SCHEMAS IN bookshop")]);
    let mut shell = Shell::demo(&home);
    shell.check(r"\?", &[r"\tree [NAME]"]);
    shell.check(r"\h", &["EXPLAIN ACCESS"]);
    shell.check(r"\h revoke", &["ON securable FROM principal"]);
    shell.check(r"\h grnt", &["did you mean GRANT?"]);
    shell.check(r"\tree bookshop", &["bookshop  catalog, owner data-eng", " customers  table", "[pii=email]"]);
    shell.check(r"\tree absent", &["SQLSTATE"]);
    shell.check(r"\tre", &[r"did you mean \tree?"]);
    shell.check(r"\format box", &["The format is box."]);
    shell.check("SELECT * FROM absent;", &[r"\assume stands in for it"]);
    shell.check(r"\assume", &["now assumed to exist"]);
    shell.check("SELECT * FROM absent;", &["assumed table main.default.absent"]);
    shell.check(r"\assume maybe", &[r"\assume takes on or off"]);
    shell.check(r"\timing", &["Timing is on."]);
    shell.check("\\i my\t", &["│ sales", "Time: "]);
    shell.check(r"\i absent.sql", &["cannot read absent.sql"]);
    shell.press("\\q\r");
    shell.0.exp_eof().unwrap();
}

#[test]
fn lineage_is_a_tree_or_a_chart() {
    let script = r#"CREATE TABLE a (n INT); CREATE VIEW `b"<i>` AS SELECT n FROM a; CREATE TABLE c AS SELECT * FROM `b"<i>`;
        INSERT INTO a SELECT n FROM c; CREATE TABLE alone (n INT)"#;
    let home = Scratch::with(&[]);
    let mut shell = Shell::open(&home, &["-i", "-c", script], &[("NO_COLOR", "1")]);
    let mut drawn = |keys: &str| shell.check(keys, &[]).replace("\r\n", "\n");
    let tree = drawn(r"\lineage a");
    let expected = r#"main.default.a
├── comes from
│   └── main.default.c
│       └── main.default.b"<i>
│           └── main.default.a  see above
└── goes to
    └── main.default.b"<i>
"#;
    assert!(tree.contains(expected), "{tree}");
    let chart = drawn("\\lineage a m\t");
    assert!(chart.contains("flowchart LR\n") && chart.contains(r#"["main.default.b#34;#60;i#62;"]"#), "{chart}");
    assert_eq!(chart.matches(" --> ").count(), 3);
    shell.check(r"\lineage c.n", &["main.default.a.n"]);
    shell.check(r"\lineage alone", &["has no lineage"]);
    shell.check(r"\lineage absent", &["[TABLE_OR_VIEW_NOT_FOUND]"]);
}

#[test]
fn history_outlives_the_shell() {
    let home = Scratch::with(&[]);
    Shell::demo(&home).check("SHOW SCHEMAS\rIN bookshop;", &["sales"]);
    Shell::demo(&home).check("\u{1b}[A", &["sales"]);
}

#[test]
fn a_long_result_is_cut_only_on_a_terminal() {
    let script: String = (0..250).map(|number| format!("CREATE CATALOG c{number:03};\n")).collect();
    let home = Scratch::with(&[("many.sql", &script)]);
    let mut shell = Shell::open(&home, &["--quiet", "many.sql", "-i"], &[]);
    assert!(!shell.check("SHOW CATALOGS 'c*';", &["c199", "(200 of 250 rows shown)"]).contains("c200"));
    home.feed(&["--quiet", "many.sql", "-i"], "SHOW CATALOGS 'c*';").check(0, &["c249"]);
}

#[test]
fn there_is_colour_unless_it_is_refused() {
    let home = Scratch::with(&[]);
    let mut shell = Shell::open(&home, &[], &[]);
    shell.press("GRANT ");
    shell.wait_for("\u{1b}[34mGRANT");
    shell.check(";", &["\u{1b}[31m[PARSE_SYNTAX_ERROR]"]);
    assert!(!Shell::demo(&home).check("GRANT;", &["[PARSE_SYNTAX_ERROR]"]).contains("\u{1b}[0m"));
}

#[test]
fn the_prompt_and_the_tree_show_escapes_as_text() {
    let home = Scratch::with(&[]);
    let script =
        "CREATE GROUP `g\u{1b}[2J`; ALTER CATALOG main OWNER TO `g\u{1b}[2J`; SET SESSION AUTHORIZATION `g\u{1b}[2J`";
    let mut shell = Shell::open(&home, &["-i", "-c", script], &[]);
    shell.wait_for(r"g\u001B[2J main.default> ");
    shell.check(r"\tree main", &[r"owner g\u001B[2J"]);
}
