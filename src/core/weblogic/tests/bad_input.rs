//! What cannot be read is refused with its file, line and cause. What is merely wrong is noted.

use proptest::prelude::*;
use proptest::sample::Index;

use super::{CONFIG, DESCRIPTOR, import, shop, try_import};
use crate::domain::Kind;
use crate::weblogic::{Export, ExportFormat, ImportNoteKind};

#[track_caller]
fn refuses(name: &str, content: impl AsRef<[u8]>, start: &str, cause: &str) {
    let refusal = try_import(&[(name, content)]).err().expect("a refusal").to_string();
    assert!(refusal.starts_with(start) && refusal.contains(cause), "{refusal}");
}

#[test]
fn malformed_files_have_their_line_and_cause() {
    refuses("m.xml", "<weblogic-jms>\n <queue name='q'>\n </topic>", "m.xml:3:2: ", "expected `</queue>`");
    refuses("m.xml", "<weblogic-jms>\n <queue name='q'>", "m.xml:2:2: ", "ends before </queue>");
    refuses("m.xml", "<weblogic-jms>\n<queue name=q/></weblogic-jms>", "m.xml:2:1: ", "in straight quotes");
    refuses("m.xml", b"<weblogic-jms>\n<queue name='\xe9'/>", "m.xml:2:14: ", "not UTF-8");
    refuses("m.xml", b"<\0a\0/\0>\0", "m.xml:1:2: ", "save the file as UTF-8");
    refuses("m.xml", b"<?xml version='1.0' encoding='Shift_JIS'?><a>\x83</a>", "m.xml:1:46: ", "not Shift_JIS text");
    refuses("m.xml", "\n<web-app/>", "m.xml: ", "it seems to be XML about something else");
    refuses("m.xml", "", "m.xml:1:1: ", "empty");
    refuses("m.yaml", "resources:\n  JMSServer:\n    a: [\n  b: 1", "m.yaml:", "not valid YAML");
    refuses("m.yaml", "resourcez:\n  x: 1", "m.yaml: ", "import reads config.xml, JMS module descriptors and WDT");
    refuses("m.zip", b"PK\x03\x04 and no more", "m.zip: ", "damaged");
    assert!(
        try_import(&[("a/config.xml", CONFIG), ("b/config.xml", CONFIG)])
            .is_err_and(|refusal| refusal.cause.contains("one domain at a time"))
    );
}

#[test]
fn no_entity_is_resolved() {
    let body = "<weblogic-jms><queue name='q'><jndi-name>&e;</jndi-name></queue></weblogic-jms>";
    refuses("m.xml", format!("<!DOCTYPE w [<!ENTITY e SYSTEM 'other.txt'>]>{body}"), "m.xml:1:1: ", "never resolved");
    refuses(
        "m.xml",
        format!("<!DOCTYPE w [<!ENTITY a 'x'><!ENTITY e '&a;&a;'>]>{body}"),
        "m.xml:1:1: ",
        "never resolved",
    );
    refuses("m.xml", format!("<!DOCTYPE w SYSTEM 'other.dtd'>\n{body}"), "m.xml:2:", "may follow an &");
}

#[test]
fn the_limits_are_enforced() {
    refuses("m.xml", format!("<weblogic-jms>{}", "<a>".repeat(100_000)), "m.xml:1:", "limit of 64");
    refuses("m.xml", vec![b' '; (16 << 20) + 1], "m.xml: ", "limit of 16 MiB");
    let keys: String = (0..2002).map(|number| format!("<destination-key>{number}</destination-key>")).collect();
    refuses("m.xml", format!("<queue name='q'>{keys}</queue>"), "m.xml: ", "one list of 2,000");
    let aliases: String =
        (1..12).map(|level| format!("  a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9))).collect();
    refuses("m.yaml", format!("resources:\n  a0: &a0 x\n{aliases}"), "m.yaml:", "aliases expand");
    let files = [
        ("m.yaml", format!("topology: {{Name: '{}'}}", "@@PROP:x@@".repeat(200))),
        ("v.properties", format!("x={}", "y".repeat(100_000))),
    ];
    assert!(try_import(&files).is_err_and(|refusal| refusal.cause.contains("variables expand")));

    // An archive is refused by what its directory claims, before anything is unpacked.
    let mut zip = Export { files: vec![("config.xml".to_owned(), CONFIG.to_owned())], notes: vec![] }.zipped();
    let directory = zip.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    zip[directory + 27] = 0x7f;
    refuses("d.zip", zip, "d.zip/config.xml: ", "limit of 16 MiB");
    let files = (0..5001).map(|number| (format!("{number}.xml"), String::new())).collect();
    refuses("d.zip", Export { files, notes: vec![] }.zipped(), "d.zip/5000.xml: ", "limit of 5000");
}

#[test]
fn wrong_values_and_misplaced_keys_are_noted_and_the_rest_is_imported() {
    let text = "resources:
  JMSServer:
    Target: s
    j:
      BytesMaximum: lots
      PersistantStore: x
      MessagesMaximum: 5
  Queue:
    q:";
    let read = import(&[("m.yaml", text)]);
    read.says(ImportNoteKind::Problem, "m.yaml:3:5: warning: \"Target\" must hold further entries");
    read.says(ImportNoteKind::Problem, "m.yaml:5:7: warning: In JMS server j, bytesMaximum must be a whole number");
    read.says(ImportNoteKind::Problem, "Is PersistentStore meant?");
    read.says(ImportNoteKind::Problem, "m.yaml:8:3: warning: Queue does not belong here");
    assert_eq!(read.value(Kind::JmsServer, "j", "messagesMaximum"), 5);

    let pasted = import(&[("m.yaml", "resources:\n  JMSServer:\n    j:\n      Target:\u{a0}s")]);
    pasted.says(ImportNoteKind::Problem, "A no-break space follows the colon");

    let read = import(&[(
        "m.xml",
        "<weblogic-jms><queue name='q'/>\n<queue name='q'/><topic><quota>z</quota></topic></weblogic-jms>",
    )]);
    read.says(ImportNoteKind::Problem, "m.xml:2:1: warning: The queue q is declared twice, first at m.xml:1:15");
    read.says(ImportNoteKind::Problem, "This topic has no name");
}

proptest! {
    #![proptest_config(crate::seeded::fixed_cases(6))]

    #[test]
    fn a_damaged_file_is_refused_or_runs_its_course(which in 0..4_usize, cuts: [Index; 3], byte: u8) {
        let export = shop().scenario.export(if which == 2 { ExportFormat::Wdt } else { ExportFormat::Xml });
        let (name, mut bytes) = match which {
            0 => ("config.xml", CONFIG.as_bytes().to_vec()),
            1 => ("m-jms.xml", DESCRIPTOR.as_bytes().to_vec()),
            2 => ("m.yaml", export.files[0].1.clone().into()),
            _ => ("d.zip", export.zipped()),
        };
        let (from, at) = (cuts[0].index(bytes.len()), cuts[1].index(bytes.len()));
        bytes[at] = byte;
        bytes.drain(from..bytes.len().min(from + cuts[2].index(12)));
        match try_import(&[(name, bytes)]) {
            Ok(mut read) => {
                read.add_demo();
                prop_assert_eq!(&crate::scenario::Scenario::parse(&read.scenario.to_json()).unwrap(), &read.scenario);
                [ExportFormat::Wdt, ExportFormat::Xml, ExportFormat::Wlst, ExportFormat::Changes].into_iter().for_each(|format| drop(read.scenario.export(format)));
            }
            Err(refusal) => prop_assert!(refusal.location.file.starts_with(name)),
        }
    }
}
