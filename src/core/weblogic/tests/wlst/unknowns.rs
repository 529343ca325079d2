//! Nothing is guessed: what depends on the outside is a placeholder, or is listed.

use super::super::ImportNoteKind;
use super::in_module;
use crate::domain::Kind;

#[test]
fn a_value_from_outside_becomes_a_placeholder() {
    let import = in_module(
        "name = os.environ.get('QUEUE', 'default')
jms.createQueue(name)
cd('/JMSSystemResources/m/JMSResource/m/Queues/' + name)
cmo.setJNDIName('jms/%s/%s' % (sys.argv[1].strip(), region))
cmo.setMaximumMessageSize(int(raw_input()) * 2)",
    );
    assert_eq!(import.value(Kind::Queue, "@@ENV:QUEUE@@", "jndiName"), "jms/${argv1}/@@PROP:region@@");
    assert!(import.value(Kind::Queue, "@@ENV:QUEUE@@", "maximumMessageSize").as_str().unwrap().starts_with("${line6"));
    import.warns(3, "the environment variable QUEUE");
    import.warns(5, "argument 1 of the script");
    import.warns(5, "the name region");
    import.warns(6, "what is typed at a prompt");
}

#[test]
fn what_may_not_run_is_listed_and_left_out() {
    for (code, line) in [
        ("if os.getenv('E') == 'prod':\n  jms.createQueue('a')\nelse:\n  jms.createQueue('b')", 2),
        ("for name in sys.argv[1:]:\n  jms.createQueue(name)", 2),
        ("n = 0\nwhile n < int(sys.argv[1]):\n  n += 1\n  jms.createQueue(`n`)", 3),
        ("def make():\n  if os.getenv('E'): return\n  jms.createQueue('a')\nmake()", 3),
        ("for name in 'ab':\n  if os.getenv('E'): continue\n  jms.createQueue(name)", 3),
        ("for name in 'ab':\n  if name == 'b': jms.createQueue(name)\n  if os.getenv('E'): break", 4),
        ("names = ['a']\nif os.getenv('E'): names.append('b')\nfor name in names: jms.createQueue(name)", 4),
        ("flags = {}\nif os.getenv('E'): flags['a'] = 1\nif 'a' in flags: jms.createQueue('a')", 4),
        ("os.getenv('E') and jms.createQueue('a')", 2),
        ("[jms.createQueue(name) for name in sys.argv]", 2),
        ("if os.getenv('E'): cd('/JMSSystemResources/m/JMSResource/m')\ncmo.createQueue('a')", 3),
        ("import helpers\nhelpers.makeQueue('a')", 3),
        ("makeQueue('a')", 2),
        ("execfile('/opt/more.py')", 2),
        ("mbs.invoke(ObjectName('a:b=c'), 'createQueue', ['a'])", 2),
    ] {
        let import = in_module(&format!("{code}\njms.createQueue('sure')"));
        assert_eq!(
            (import.names_of(Kind::Queue), import.placed_warnings().len()),
            (vec!["sure"], 1),
            "{code}: {:?}",
            import.notes
        );
        import.warns(line, "");
    }
}

#[test]
fn a_variable_that_a_branch_may_set_is_unknown_and_others_stay_known() {
    let import = in_module(
        "a = b = 'x'\ndef change():\n  global a\n  a = 'y'\nif sys.argv[1]: change()\njms.createQueue(b).setJNDIName(a)",
    );
    assert!(import.value(Kind::Queue, "x", "jndiName").as_str().unwrap().starts_with("${line6"));
    import.warns(7, "argument 1");
}

#[test]
fn a_check_that_only_gives_up_is_taken_to_pass() {
    let import = in_module(
        "def usage():
    print 'usage'
    sys.exit(2)
if len(sys.argv) != 2:
    usage()
else:
    name = 'q'
jms.createQueue(name)",
    )
    .whole();
    assert_eq!(import.names_of(Kind::Queue), ["q"]);
    import.says(ImportNoteKind::Assumed, "s.py:5:1: assumed: The script gets past this check");
}

#[test]
fn what_cannot_change_the_domain_is_not_listed() {
    let import = in_module(
        "import time, logging
from java.util import Date
logging.getLogger('a').setLevel(logging.INFO)
print Date(), time.strftime('%H')
java.lang.Thread.sleep(10)
open('log', 'w').write('x')
if connected == 'false': connect()
domainRuntime()
while true:
    cd('/ServerLifeCycleRuntimes/ms1')
    if cmo.getState() == 'RUNNING': break
edit()
cmo.createJMSServer('j')",
    )
    .whole();
    assert_eq!(import.names_of(Kind::JmsServer), ["j"]);
}

#[test]
fn a_loop_that_waits_for_ever_ends_the_script() {
    let import = in_module("import time\njms.createQueue('a')\nwhile true:\n  time.sleep(5)\njms.createQueue('b')");
    assert_eq!(import.names_of(Kind::Queue), ["a"]);
    import.warns(4, "This loop");
}
