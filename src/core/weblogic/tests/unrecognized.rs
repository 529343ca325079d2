//! No reader shows the text of a file that it did not recognize. Each says what the file seems to be.

use super::{CONFIG, import, try_import};
use crate::course::Lesson;
use crate::scenario::Scenario;
use crate::weblogic::ImportNoteKind;

const FOREIGN: &[(&str, &str, &str)] = &[
    ("env.sh", "#!/bin/sh\nexport PW=hunter2", "a shell script"),
    ("Send.java", "import javax.jms.*;\nclass Send { String pw = \"hunter2\"; }", "Java source code"),
    ("boot", "username=clerk\npassword=hunter2", "a properties file"),
    ("boot", "url=hunter2: a\nurl=hunter2: b", "a properties file"),
    ("ms1.log", "####<Jan 5, 2024> <Info> <JMS> <hunter2> <BEA-040010> <up: yes>", "a log"),
    ("ms1.out", "<hunter2 Jan 5> <Notice> <WebLogicServer> <BEA-000360> </up>", "a log"),
    ("app.log", "2024-01-05 INFO login hunter2: ok\n2024-01-05 INFO login hunter2: ok", "a log"),
    ("id.pem", "-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----", "a key or a certificate"),
    ("s.yaml", "apiVersion: v1\nkind: Secret\nhunter2: x", "a Kubernetes manifest"),
    ("s.yaml", "apiVersion: v1\nkind: Secret\n---\nhunter2: x", "a Kubernetes manifest"),
    ("c.xml", "<?xml version='1.0'?>\n<b:beans><hunter2></b:beans>", "a Spring context"),
    ("x.xml", "<hunter2/>", "XML about something else"),
    ("x.json", r#"{"hunter2": 1, "cluster": "hunter2", "port": 1}"#, "YAML or JSON about something else"),
    ("values.yaml", "name: hunter2\nresources: {hunter2: {cpu: 1}}", "YAML or JSON about something else"),
    ("ci.yaml", "language: java\nscript: curl -u hunter2", "YAML or JSON about something else"),
    ("list.yaml", "- hunter2", "YAML or JSON about something else"),
    ("note.txt", "the password is hunter2", "plain text"),
];

#[test]
fn every_reader_names_the_kind_and_quotes_nothing() {
    for &(name, text, kind) in FOREIGN {
        let beside = import(&[("config.xml", CONFIG), (name, text)]);
        beside.says(ImportNoteKind::Problem, "This file is not read");
        let messages = [
            try_import(&[(name, text)]).err().expect(name).to_string(),
            format!("{:?} {:?}", beside.notes, beside.gaps),
            Scenario::parse(text).unwrap_err().to_string(),
            Lesson::parse(text).unwrap_err().to_string(),
        ];
        for message in messages {
            assert!(message.contains(&format!("it seems to be {kind}")), "{text}: {message}");
            assert!(!message.contains("hunter2"), "{message}");
        }
    }
}

#[test]
fn a_file_that_only_shares_a_key_with_a_scenario_is_not_quoted() {
    for text in ["script: curl -u hunter2", "script: [curl -u hunter2]", "domain: hunter2", "format: hunter2"] {
        let error = Scenario::parse(text).unwrap_err();
        assert!(!error.message.contains("hunter2"), "{error}");
    }
}

#[test]
fn weblogics_files_are_sent_to_import_and_binary_files_are_named() {
    for (text, kind) in [(CONFIG, "a domain's config.xml"), ("domainInfo: {AdminPassword: hunter2}", "a WDT model")] {
        let message = Scenario::parse(text).unwrap_err().message;
        assert_eq!(message, format!("this is not a scenario: it seems to be {kind}; import it"));
    }
    let refusal = try_import(&[("SerializedSystemIni.dat", b"\x04\xfe\x02hunter2\0")]).err().unwrap();
    assert_eq!(refusal.cause, "this is not text: it seems to be a binary file");
}
