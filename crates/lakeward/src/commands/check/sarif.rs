//! Findings as SARIF 2.1.0, which code hosts show on the lines of a pull request.

use std::path::{MAIN_SEPARATOR, Path};

use lakeward_project::Project;
use lakeward_review::check::{Finding, Rule};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::render::json::to_line;

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Renders a complete SARIF log, with every rule and every finding.
pub fn log(findings: &[Finding], project: &Project) -> String {
    let rules = Rule::EVERY.iter().map(|rule| {
        json!({
            "id": rule.name(),
            "shortDescription": {"text": rule.summary()},
            "fullDescription": {"text": format!("{}.", rule.summary())},
            "help": {"text": format!("{}. The rules of `lakeward check` are described in docs/reference/review.md.", rule.summary())},
            "defaultConfiguration": {"level": rule.level().name()},
        })
    });
    let driver = json!({"name": "Lakeward", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)});
    to_line(json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": Value::from_iter(findings.iter().map(|finding| result(finding, project)))}],
    }))
}

fn result(finding: &Finding, project: &Project) -> Value {
    let fix = finding.fix.as_ref().map(|fix| format!("\nFix: {fix}")).unwrap_or_default();
    // A message may hold links, written `[text](target)`, and users' names must not become one.
    let text = format!("{}{fix}", finding.message).replace("](", "] (");
    let line = finding.origin.line.max(1);
    let location = json!({
        "artifactLocation": {"uri": uri(&finding.origin.file, project)},
        "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2},
    });
    json!({
        "ruleId": finding.rule.name(),
        "level": finding.level.name(),
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
    })
}

/// A code host finds a file only by its plain path from the top of the repository.
fn uri(file: &str, project: &Project) -> String {
    let path = project.path_in_repository(file.as_ref()).unwrap_or_else(|| file.replace(MAIN_SEPARATOR, "/"));
    let encoded = utf8_percent_encode(path.trim_start_matches("./"), ESCAPED_IN_URI).to_string();
    if Path::new(&path).is_absolute() { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}
