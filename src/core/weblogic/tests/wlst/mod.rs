//! WLST scripts are evaluated against the model.

mod commands;
mod language;
mod limits;
mod other_files;
mod own_export;
mod unknowns;

use serde_json::json;

use super::{Import, ImportNoteKind, import};
use crate::domain::Kind;

/// A module `m`, whose descriptor is `jms`.
const MODULE: &str = "jms = cmo.createJMSSystemResource('m').getJMSResource()\n";

#[track_caller]
fn script(text: &str) -> Import {
    import(&[("s.py", text)])
}

/// Its first line is line 2.
#[track_caller]
fn in_module(text: &str) -> Import {
    script(&format!("{MODULE}{text}"))
}

impl Import {
    fn placed_warnings(&self) -> Vec<String> {
        self.notes.iter().filter(|note| note.kind == ImportNoteKind::Problem).map(ToString::to_string).collect()
    }

    #[track_caller]
    fn whole(self) -> Self {
        assert_eq!(self.placed_warnings(), [""; 0]);
        self
    }

    #[track_caller]
    fn warns(&self, line: usize, part: &str) {
        let (start, warnings) = (format!("s.py:{line}:"), self.placed_warnings());
        assert!(warnings.iter().any(|text| text.starts_with(&start) && text.contains(part)), "{warnings:#?}");
    }
}

#[test]
fn a_script_alone_declares_what_it_creates_and_names_the_servers_of_the_real_domain() {
    let import = script(
        "cd('/')
host = getMBean('/Servers/s1')
j = cmo.createJMSServer('j1')
j.addTarget(host)
m = cmo.createJMSSystemResource('m')
m.addTarget(host)
m.createSubDeployment('sub').addTarget(j)
q = m.getJMSResource().createQueue('q')
q.setJNDIName('jms/q')
q.setSubDeploymentName('sub')",
    )
    .whole();
    assert_eq!(import.value(Kind::JmsServer, "j1", "target"), "s1");
    assert_eq!(import.value(Kind::Module, "m", "targets"), json!(["s1"]));
    assert_eq!(import.value(Kind::Subdeployment, "sub", "targets"), json!(["j1"]));
    assert_eq!(import.value(Kind::Queue, "q", "jndiName"), "jms/q");
    assert_eq!(import.value(Kind::Queue, "q", "subdeployment"), "sub");
    assert!(import.names_of(Kind::Server).is_empty());
    import.moves("s.py");
}

#[test]
fn the_login_of_connect_is_neither_kept_nor_shown() {
    let login = "connect(\"clerk\", \"hunter2\", \"t3://example.invalid:7001\")\n";
    let import = script(&format!("{login}cd('/JMSSystemResources/m/JMSResource/m')\ncmo.createQueue('q')")).whole();
    assert_eq!(import.names_of(Kind::Queue), ["q"]);
    import.says(ImportNoteKind::Assumed, "The real domain has JMS module m");
    let refusal =
        super::try_import(&[("s.py", format!("{login}cd('/' 'hunter2' hunter2)"))]).err().unwrap().to_string();
    assert!(refusal.starts_with("s.py:2:18: error: this is not valid Python 2"), "{refusal}");
    let raised = script(&format!("{login}raise Exception('clerk/hunter2')")).all_text();
    for text in [import.all_text(), refusal, raised] {
        assert!(!text.contains("hunter2") && !text.contains("clerk"), "{text}");
    }
}

#[test]
fn no_setting_keeps_a_credential() {
    let import = in_module(
        "remotePass = 'hunter2'
far = jms.createForeignServer('far')
far.setConnectionURL('t3://clerk:' + remotePass + '@far:7001')
far.setJNDIPropertiesCredential('hunter2')
far.createJNDIProperty('java.naming.security.principal').setValue('clerk')
far.createJNDIProperty('login').setValue('x/' + remotePass)
far.createJNDIProperty('datasource').setValue('jdbc/aq')
login = jms.createSAFRemoteContext('c').getSAFLoginContext()
login.setUsername('clerk'); login.setPassword('hunter2'); login.setLoginURL('t3://clerk:hunter2@far:7001')
jms.createQueue('q').setMaximumMessageSize(remotePass)",
    )
    .whole();
    assert!(!import.all_text().contains("hunter2") && !import.all_text().contains("clerk"));
    assert_eq!(import.value(Kind::ForeignServer, "far", "connectionURL"), "t3://far:7001");
    assert_eq!(import.value(Kind::ForeignServer, "far", "jndiProperties")["datasource"], "jdbc/aq");
}
