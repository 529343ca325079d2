//! A transcript as a Java class that makes the same calls.

use super::methods::Gives;
use super::{Act, CallEnding, Class, HandsOn, JavaCall, Thread, TranscriptEntry, message_of};
use crate::plural::counted;
use crate::scenario::command::call::ASYNC;

/// What some calls need in their class.
struct Support {
    is_needed: fn(&TranscriptEntry, &JavaCall) -> bool,
    import: Option<&'static str>,
    member: Option<&'static str>,
}

const SUPPORT: &[Support] = &[
    Support {
        is_needed: |_, call| call.involves(Class::Enumeration),
        import: Some("java.util.Enumeration"),
        member: None,
    },
    Support {
        is_needed: |_, call| call.involves(Class::XaResource),
        import: Some("javax.transaction.xa.*"),
        member: Some(include_str!("support/xid.java")),
    },
    Support {
        is_needed: |_, call| call.method.java.contains("{wl}"),
        import: Some("weblogic.jms.extensions.*"),
        member: None,
    },
    Support {
        is_needed: |_, call| call.method.java.contains("initialContext"),
        import: Some("java.util.Hashtable"),
        member: Some(include_str!("support/initial_context.java")),
    },
    Support {
        is_needed: |_, call| call.has(&ASYNC),
        import: None,
        member: Some(include_str!("support/completion_listener.java")),
    },
    Support {
        is_needed: |_, call| call.method.java.contains("(exceptionListener)"),
        import: None,
        member: Some(include_str!("support/exception_listener.java")),
    },
    Support {
        is_needed: |entry, call| entry.overlapped || call.involves(Class::Listener),
        import: None,
        member: Some("interface Calls {\n    void make() throws Exception;\n}"),
    },
    Support {
        is_needed: |entry, _| entry.overlapped,
        import: None,
        member: Some(include_str!("support/in_background.java")),
    },
    Support {
        is_needed: |_, call| call.involves(Class::Listener),
        import: Some("java.util.concurrent.SynchronousQueue"),
        member: Some(include_str!("support/held_listener.java")),
    },
];

impl JavaCall {
    fn involves(&self, class: Class) -> bool {
        self.receiver == class || self.result.as_ref().is_some_and(|(_, result)| *result == class)
    }
}

/// On one line, and with no `\u` that Java would turn into the end of it.
fn comment(text: &str) -> String {
    format!("// {}", text.replace('\\', "\\\\").replace(char::is_control, " "))
}

fn remark(ending: &CallEnding) -> String {
    match ending {
        CallEnding::Blocked => "blocks".to_owned(),
        CallEnding::Returned(text) => text.clone(),
        CallEnding::Threw(thrown) => thrown.to_string(),
    }
}

fn statements(entry: &TranscriptEntry) -> Vec<String> {
    let remark = remark(&entry.ending);
    let remarked = |code: String| if remark.is_empty() { code } else { format!("{code} {}", comment(&remark)) };
    let call = match &entry.act {
        Act::Call { call, .. } => call,
        Act::Delivery(listener) => {
            return vec![remarked(format!("{} = {listener}.awaitMessage();", message_of(listener)))];
        }
        Act::Event(text) => return vec![comment(&format!("{text}: {remark}"))],
    };
    let statement = &call.line.statement;
    let code = if call.method.gives == Gives::Value {
        format!("System.out.println({statement});")
    } else {
        format!("{statement};")
    };
    let within = |head: String, lines: Vec<String>, foot: &str| -> Vec<String> {
        [head].into_iter().chain(lines.iter().map(|line| format!("    {line}"))).chain([foot.to_owned()]).collect()
    };
    let mut lines = if let CallEnding::Threw(_) = entry.ending {
        let handler = vec![comment(&remark), "System.out.println(expected);".to_owned()];
        [
            vec!["try {".to_owned(), format!("    {code}")],
            within("} catch (Exception expected) {".to_owned(), handler, "}"),
        ]
        .concat()
    } else {
        vec![remarked(code)]
    };
    match &call.thread {
        Thread::Listener(listener) if call.receiver != Class::Listener => {
            lines = within(format!("{listener}.inOnMessage(() -> {{"), lines, "});");
        }
        Thread::Callback => lines.insert(0, comment("In the sandbox, the CompletionListener made this call.")),
        _ => {}
    }
    if entry.overlapped { within("inBackground(() -> {".to_owned(), lines, "});") } else { lines }
}

impl HandsOn {
    /// `alice` gives `AliceClient`.
    pub fn class_name(&self) -> String {
        let words = self.name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name: String = words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
        format!("{}Client", name.trim_start_matches(|letter: char| letter.is_ascii_digit()))
    }

    pub fn java_class(&self) -> String {
        // Fields, so that a call can assign them from within a try block or another thread.
        let fields = self
            .variables
            .all()
            .iter()
            .map(|variable| format!("static {} {};", variable.class.java_name(), variable.name));
        let fields: Vec<_> = fields.collect();
        let dropped = self.transcript.dropped();
        let mut calls = vec![format!("{} = new InitialContext(); // reads jndi.properties", super::JNDI)];
        calls.extend(
            (dropped > 0)
                .then(|| comment(&format!("Dropped from the start of the transcript: {}.", counted(dropped, "line")))),
        );
        calls.extend(self.transcript.entries().iter().flat_map(|entry| statements(entry)));

        let is_needed = |support: &&Support| {
            let mut entries = self.transcript.entries().iter();
            entries.any(|entry| matches!(&entry.act, Act::Call { call, .. } if (support.is_needed)(entry, call)))
        };
        let support: Vec<_> = SUPPORT.iter().filter(is_needed).collect();
        let mut imports = vec!["javax.jms.*", "javax.naming.Context", "javax.naming.InitialContext"];
        imports.extend(support.iter().filter_map(|support| support.import));
        imports.sort_unstable();

        let indented = |lines: &mut dyn Iterator<Item = &str>, indent: &str| -> String {
            lines.map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") }).collect()
        };
        let members = support.iter().filter_map(|support| support.member);
        format!(
            "{}\npublic class {} {{\n{}\n    public static void main(String[] args) throws Exception {{\n{}    }}\n{}}}\n",
            imports.iter().map(|import| format!("import {import};\n")).collect::<String>(),
            self.class_name(),
            indented(&mut fields.iter().map(String::as_str), "    "),
            indented(&mut calls.iter().map(String::as_str), "        "),
            members.map(|member| format!("\n{}", indented(&mut member.lines(), "    "))).collect::<String>(),
        )
    }
}
