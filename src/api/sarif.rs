//! Findings as SARIF 2.1.0, which code scanning services and editors read.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::baseline::AcceptedFinding;
use crate::{Finding, Location, Severity};

/// A log with one run. The `accepted` findings are marked as suppressed. Services drop a result that has no place, so
/// those are shown at the start of the file `elsewhere`.
pub fn sarif(findings: &[Finding], accepted: &[Finding], elsewhere: &str) -> String {
    let all = || findings.iter().map(|it| (it, false)).chain(accepted.iter().map(|it| (it, true)));
    let codes: IndexSet<_> = all().map(|(finding, _)| finding.code).collect();
    let result = |(finding, is_accepted): (&Finding, bool)| {
        let (file, place) = match &finding.location {
            Some(Location { file, line_and_column }) => (&**file, *line_and_column),
            None => (elsewhere, None),
        };
        let (line, column) = place.unwrap_or((1, 1));
        let resource: Vec<_> =
            [Some(finding.kind), finding.module.as_deref(), Some(&finding.name)].into_iter().flatten().collect();
        json!({
            "ruleId": finding.code,
            "ruleIndex": codes.get_index_of(finding.code),
            "level": match finding.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Info => "note",
            },
            "message": { "text": plain_text(&finding.sentences) },
            "locations": [{
                "physicalLocation": {
                    "artifactLocation": { "uri": uri(file) },
                    "region": { "startLine": line, "startColumn": column },
                },
                "logicalLocations": [{ "name": finding.name, "fullyQualifiedName": resource.join("/"), "kind": "resource" }],
            }],
            "partialFingerprints": { "finding/v1": json!(AcceptedFinding::of(finding)).to_string() },
            "suppressions": Vec::from_iter(is_accepted.then(|| json!({ "kind": "external", "justification": "It is in the baseline." }))),
        })
    };
    let rule = |code: &&str| json!({ "id": code, "shortDescription": { "text": code.replace('-', " ") } });
    let driver = json!({ "name": "jms-sandbox", "version": env!("CARGO_PKG_VERSION"), "rules": codes.iter().map(rule).collect::<Value>() });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": all().map(result).collect::<Value>() }],
    });
    format!("{log:#}\n")
}

/// In a message, single braces are placeholders and `[text](target)` is a link.
fn plain_text(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "] (")
}

/// A relative path stays relative, so that a service finds it in the repository.
fn uri(path: &str) -> String {
    let path = path.replace('\\', "/");
    let path = path.trim_start_matches("./");
    let (start, rest) = match path.as_bytes() {
        [b'/', ..] => ("file://".to_owned(), path),
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => (format!("file:///{}", &path[..2]), &path[2..]),
        _ => (String::new(), path),
    };
    let escaped = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    start + &rest.bytes().map(escaped).collect::<String>()
}
