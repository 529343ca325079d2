//! A script reaches the files that came with it, and nothing else.

use super::super::{CONFIG, Import, ImportNoteKind, Input, import};
use super::{MODULE, in_module};
use crate::domain::Kind;

pub(super) const SCRIPT: &str = include_str!("../../../../../tests/fixtures/shop-script/create-shop.py");
pub(super) const PROPERTIES: &str = include_str!("../../../../../tests/fixtures/shop-script/shop.properties");

pub(super) fn folder(files: &[(&str, &str)]) -> Import {
    let mut input = Input::default();
    files.iter().for_each(|(path, text)| input.add_found(path, text.as_bytes().to_vec()).unwrap());
    input.import().unwrap()
}

#[test]
fn a_written_script_with_its_properties_becomes_a_running_domain() {
    let import = folder(&[("d/create-shop.py", SCRIPT), ("d/shop.properties", PROPERTIES)]).whole();
    assert_eq!(import.names_of(Kind::DistributedQueue), ["errors", "orders", "invoices"]);
    assert_eq!(import.value(Kind::DistributedQueue, "orders", "redeliveryLimit"), 3);
    assert_eq!(import.value(Kind::DistributedQueue, "orders", "errorDestination"), "errors");
    assert!(!import.all_text().contains("not-a-real") && !import.all_text().contains("clerk"));
    import.moves("shop");
}

#[test]
fn each_way_of_reading_settings_finds_the_file_by_its_name() {
    for (code, name, text) in [
        ("loadProperties('C:\\\\conf\\\\a.properties')", "a.properties", "name = q"),
        ("loadProperties(sys.argv[1])", "a.properties", "name:q"),
        ("pass", "a.properties", "name=q"),
        ("name = os.environ['QUEUE']", "a.properties", "QUEUE=q"),
        (
            "from java.util import Properties\np = Properties()\np.load(FileInputStream(File(os.getcwd(), 'a.conf')))
keys = p.propertyNames()\nwhile keys.hasMoreElements(): name = p.getProperty(keys.nextElement())",
            "a.conf",
            "any=q",
        ),
        (
            "import ConfigParser\nc = ConfigParser.ConfigParser()\nc.read('a.ini')\nname = c.get(c.sections()[0], 'Name')",
            "a.ini",
            "[DEFAULT]\nletter: q\n; note\n[one]\nNAME = %(letter)s\n",
        ),
        ("for line in open('a.csv'): name = line.strip().split(';')[1]", "a.csv", "x;q\r\n"),
        ("execfile(os.path.join(sys.path[0], 'a.py'))", "a.py", "name = 'q'"),
        ("from a import *", "a.py", "name = 'q'"),
        ("import lib.a\nname = lib.a.get()", "lib/a.py", "def get(): return 'q'"),
    ] {
        let import = import(&[(name, text), ("s.py", &format!("{MODULE}{code}\njms.createQueue(name)"))]);
        assert_eq!((import.names_of(Kind::Queue), import.placed_warnings()), (vec!["q"], Vec::new()), "{code}");
    }
}

#[test]
fn a_file_that_is_not_given_gives_placeholders() {
    let import =
        in_module("p = Properties()\np.load(FileInputStream('/etc/a.properties'))\njms.createQueue(p.get('q.name'))");
    assert_eq!(import.names_of(Kind::Queue), ["@@PROP:q.name@@"]);
    import.warns(4, "a.properties, which is not among the files");
}

#[test]
fn the_path_chooses_among_namesakes_and_nothing_else_does() {
    let read = |path: &str| {
        let text = format!("{MODULE}loadProperties({path})\njms.createQueue(name)");
        let import = folder(&[("dev/a.properties", "name=d"), ("prod/a.properties", "name=p"), ("s.py", &text)]);
        import.names_of(Kind::Queue).concat()
    };
    assert_eq!(
        [read("'/x/prod/a.properties'"), read("'a.properties'"), read("sys.argv[1]")],
        ["p", "@@PROP:name@@", "@@PROP:name@@"]
    );
}

#[test]
fn scripts_apply_in_order_and_one_that_another_runs_does_not_run_again() {
    let queue = |name| format!("cd('/JMSSystemResources/m/JMSResource/m')\ncmo.createQueue('{name}')");
    let first = format!("{MODULE}execfile('0.py')");
    let import = folder(&[("2.py", &queue("last")), ("1.py", &first), ("0.py", &queue("inner"))]).whole();
    assert_eq!(import.names_of(Kind::Queue), ["inner", "last"]);
}

#[test]
fn other_python_in_a_folder_is_passed_over_quietly() {
    let others = [
        ("config.xml", CONFIG),
        ("setup.py", "print(f'{1}')"),
        ("watch.py", "connect()\nwhile 1:\n  x = 'a' * 10 ** 9"),
        ("stop.py", "connect()\nstopIt()"),
        ("tox.ini", "[a]"),
    ];
    assert_eq!(folder(&others).notes, folder(&others[..1]).notes);
    folder(&[("config.xml", CONFIG), ("make.py", "cmo.createJMSServer(")])
        .says(ImportNoteKind::Problem, "This script is not read");
}

#[test]
fn a_script_in_a_folder_says_which_file_it_lacks() {
    let import = folder(&[("s.py", "for line in open('/etc/stores.csv'):\n  cmo.createFileStore(line)")]);
    import.warns(1, "stores.csv, which is not among the files");
}
