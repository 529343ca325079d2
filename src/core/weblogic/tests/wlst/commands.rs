//! Online and offline commands, alone and over a domain.

use serde_json::json;

use super::super::{CONFIG, DESCRIPTOR, Import, ImportNoteKind, import, shop};
use super::{in_module, script};
use crate::domain::Kind;

fn over_shop(text: &str) -> Import {
    import(&[("config.xml", CONFIG), ("shop-4711-jms.xml", DESCRIPTOR), ("s.py", text)])
}

#[test]
fn a_recorded_script_has_slashes_in_its_names_and_targets_as_object_names() {
    let import = script(
        "startEdit()
cd('/')
cmo.createJMSServer('j')
cd('/Deployments/j')
cmo.setPersistentStore(getMBean('/FileStores/disk'))
set('Targets',jarray.array([ObjectName('com.bea:Name=ms1 (migratable),Type=MigratableTarget')], ObjectName))
cd('/')
cmo.createJMSSystemResource('m')
cd('/SystemResources/m')
set('Targets',jarray.array([ObjectName('com.bea:Name=a,Type=Server'), ObjectName('com.bea:Name=b,Type=Server')], ObjectName))
cd('/JMSSystemResources/m/JMSResource/m')
cmo.createConnectionFactory('jms')
cmo.createConnectionFactory('jms/cf')
cd('ConnectionFactories/jms/cf/LoadBalancingParams/jms/cf')
cmo.setServerAffinityEnabled(false)
cd('../../ClientParams/jms/cf')
set('MessagesMaximum', '7')
cmo.setMulticastOverrunPolicy('KeepNew')
cd('/JMSSystemResources/m/JMSResource/m')
cmo.createQueue('gone')
cmo.destroyQueue(getMBean('/JMSSystemResources/m/JMSResource/m/Queues/gone'))
activate()",
    )
    .whole();
    assert_eq!(import.value(Kind::JmsServer, "j", "target"), "ms1 (migratable)");
    assert_eq!(import.value(Kind::JmsServer, "j", "store"), "disk");
    assert_eq!(import.value(Kind::Module, "m", "targets"), json!(["a", "b"]));
    assert_eq!(import.value(Kind::ConnectionFactory, "jms/cf", "serverAffinityEnabled"), false);
    assert_eq!(import.value(Kind::ConnectionFactory, "jms/cf", "messagesMaximum"), 7);
    assert!(import.names_of(Kind::Queue).is_empty());
    import.says(ImportNoteKind::NotModelled, "s.py:18:1: not modelled: Connection Factory: MulticastOverrunPolicy");
    let key = &import.scenario.model.of_kind(Kind::ConnectionFactory).last().unwrap().key;
    assert_eq!(import.unmodelled_settings.of(key).unwrap()["multicastoverrunpolicy"].value, "KeepNew");
}

#[test]
fn an_offline_script_creates_assigns_lists_and_deletes() {
    let import = script(
        "readTemplate('/opt/wls.jar')
set('Name', 'shop')
cd('Servers/AdminServer')
set('Name', 'admin')
cd('/Security/base_domain/User/weblogic')
cmo.setPassword('hunter2')
cd('/')
create('c', 'Cluster')
for name in 'a', 'b', 'x':
    create(name, 'Server')
delete('x', 'Server')
assign('Server', 'a,b', 'Cluster', 'c')
for server in getMBean('/Cluster/c').getServers():
    create('j.' + server.name, 'JMSServer')
    assign('JMSServer', 'j.' + server.name, 'Target', server.name)
create('m.1', 'JMSSystemResource')
assign('JMSSystemResource', '*', 'Target', 'c')
cd('JMSSystemResource/m.1')
create('sub.1', 'SubDeployment')
for name in ls('/JMSServer', returnMap='true'):
    assign('JMSSystemResource.SubDeployment', 'm.1.sub.1', 'Target', name)
cd('JmsResource/NO_NAME_0')
create('dead', 'UniformDistributedQueue').setSubDeploymentName('sub.1')
if ls().find('UniformDistributedQueue') != -1:
    create('jms/q', 'UniformDistributedQueue')
cd('UniformDistributedQueue/(jms/q)')
create('any', 'DeliveryFailureParams')
cd('DeliveryFailureParams/NO_NAME_0')
set('ErrorDestination', 'dead')
writeDomain('/tmp/shop')",
    )
    .whole();
    assert_eq!((&*import.scenario.name, import.names_of(Kind::Server)), ("shop", vec!["admin", "a", "b"]));
    assert_eq!(import.value(Kind::Server, "b", "cluster"), "c");
    assert_eq!(import.value(Kind::JmsServer, "j.b", "target"), "b");
    assert_eq!(import.value(Kind::Module, "m.1", "targets"), json!(["c"]));
    assert_eq!(import.value(Kind::Subdeployment, "sub.1", "targets"), json!(["j.a", "j.b"]));
    assert_eq!(import.value(Kind::DistributedQueue, "jms/q", "errorDestination"), "dead");
}

#[test]
fn a_script_reads_and_changes_the_domain_that_comes_with_it() {
    let before = shop();
    assert_eq!(over_shop("cd('/')").scenario.model, before.scenario.model);
    let import = over_shop(
        "edit()
for server in cmo.getServers():
    if server.getCluster() is not None:
        cmo.createJMSServer('on-' + server.getName()).addTarget(server)
cd('/JMSSystemResources/Orders/JMSResource/Orders')
failure = cmo.lookupTemplate('careful').getDeliveryFailureParams()
failure.setRedeliveryLimit(failure.getRedeliveryLimit() + 2)
for factory in cmo.getConnectionFactories():
    cmo.destroyConnectionFactory(factory)
if getMBean('/Servers/nowhere') is None:
    cmo.createQueue('sure')",
    );
    assert_eq!(import.placed_warnings(), before.placed_warnings());
    let clustered =
        before.names_of(Kind::Server).into_iter().filter(|name| !before.value(Kind::Server, name, "cluster").is_null());
    let added: Vec<_> = clustered.map(|name| format!("on-{name}")).collect();
    assert!(
        !added.is_empty()
            && import.names_of(Kind::JmsServer).ends_with(&added.iter().map(|name| &**name).collect::<Vec<_>>())
    );
    assert_eq!(import.value(Kind::Template, "careful", "redeliveryLimit"), 5);
    assert!(import.names_of(Kind::ConnectionFactory).is_empty() && import.names_of(Kind::Queue).contains(&"sure"));
}

#[test]
fn an_error_ends_a_script_at_its_line_and_keeps_what_came_before() {
    for (line, cause) in [
        ("cd('/Servers/nowhere')", "cd finds no such folder or bean"),
        ("cmo.createJMSSystemResource('Orders')", "JMSSystemResource Orders exists already"),
        ("cmo.createQueue('q')", "Domain holds no Queue"),
        ("first.addTarget(getMBean('/Servers/nowhere'))", "does not exist"),
        ("print 'port ' + 7001", "text is needed"),
    ] {
        let import = over_shop(&format!("first = cmo.createJMSServer('first')\n{line}\ncmo.createJMSServer('last')"));
        import.warns(2, cause);
        assert_eq!(import.names_of(Kind::JmsServer).last(), Some(&"first"));
    }
    in_module("try:\n  jms.createQueue(None)\n  jms.createQueue('q')\nexcept:\n  print 'oh'")
        .warns(3, "It catches that");
}

#[test]
fn a_cancelled_edit_is_taken_back() {
    let import =
        in_module("activate()\nstartEdit()\njms.createQueue('a')\nsave()\njms.createQueue('b')\ncancelEdit('y')");
    assert_eq!(import.names_of(Kind::Queue), ["a"]);
    import.warns(7, "takes back");
    assert!(in_module("activate()\njms.createQueue('a')\nsave()\nundo('true', 'y')").names_of(Kind::Queue).is_empty());
    in_module("startEdit()\njms.createQueue('a')").says(ImportNoteKind::Assumed, "never activates");
}

#[test]
fn without_a_domain_a_bean_is_absent_if_the_script_creates_it_and_present_if_it_needs_it() {
    let import = script(
        "def exists(name):
    return getMBean(here + '/Queues/' + name) is not None or getMBean(here + '/UniformDistributedQueues/' + name) is not None
here = '/JMSSystemResources/m/JMSResource/m'
try:
    cd('/JMSServers/j')
except WLSTException:
    cmo.createJMSServer('j').setMessagesMaximum(5)
if getMBean('/Servers/s1') == None:
    raise ValueError()
if getMBean('/Servers/s2'):
    getMBean('/JMSServers/j').addTarget(getMBean('/Servers/s2'))
try:
    cd(here)
    if not exists('q'):
        cmo.createUniformDistributedQueue('q')
except:
    exit()
count = 1
while getMBean('/Servers/ms%d' % count):
    count += 1
cmo.createTopic('t%d' % count)",
    )
    .whole();
    assert_eq!(import.value(Kind::JmsServer, "j", "messagesMaximum"), 5);
    assert_eq!(import.value(Kind::JmsServer, "j", "target"), "s2");
    assert_eq!([import.names_of(Kind::DistributedQueue), import.names_of(Kind::Topic)], [["q"], ["t1"]]);
    import.says(ImportNoteKind::Assumed, "what the script looks for: s1, s2");
    in_module("for server in cmo.getServers():\n  jms.createQueue(server.name)").warns(2, "Add config.xml");
    in_module("cd('/SystemResources/x')\ncmo.addTarget(getMBean('/Servers/s'))").warns(3, "what kind of bean");
}

#[test]
fn looking_for_a_name_in_a_listing_asks_whether_the_bean_exists() {
    let import = script(
        "ls('/Servers')
if 'disk' not in ls('/FileStores', returnMap='true'): exit()
if ls('/JMSServers').find('j') < 0:
    cmo.createJMSServer('j').setPersistentStore(getMBean('/FileStores/disk'))",
    )
    .whole();
    assert_eq!(import.value(Kind::JmsServer, "j", "store"), "disk");
}

#[test]
fn a_deployment_gives_an_applications_beans_their_targets() {
    let beans = "<weblogic-ejb-jar><weblogic-enterprise-bean><ejb-name>Bean</ejb-name><message-driven-descriptor>
        <destination-jndi-name>jms/orders</destination-jndi-name>
        </message-driven-descriptor></weblogic-enterprise-bean></weblogic-ejb-jar>";
    for deployment in [
        "connect()\nundeploy('shop')\ndeploy('shop', '/apps/shop.jar', targets='east2')",
        "readDomain('d')\ncreate('shop', 'AppDeployment')\nassign('AppDeployment', 'shop', 'Target', 'east2')",
    ] {
        let import = import(&[("config.xml", CONFIG), ("weblogic-ejb-jar.xml", beans), ("s.py", deployment)]);
        assert_eq!(
            import.value(Kind::Mdb, import.names_of(Kind::Mdb)[0], "targets"),
            json!(["east2"]),
            "{:?}",
            import.notes
        );
    }
}

#[test]
fn a_stand_in_is_of_the_kind_that_the_script_names() {
    let mut import = script(
        "cmo.createJMSSystemResource('m').addTarget(getMBean('/Servers/north'))
cmo.createJMSServer('j').addTarget(ObjectName('com.bea:Name=south,Type=Cluster'))",
    );
    import.add_demo();
    assert!(import.names_of(Kind::Server).contains(&"north"));
    assert_eq!(import.names_of(Kind::Cluster), ["south"]);
}

#[test]
fn a_setting_on_the_wrong_bean_is_a_warning() {
    in_module("jms.createQueue('q').setRedeliveryLimit(3)").warns(2, "on the child bean DeliveryFailureParams");
    in_module("jms.createQueue('q').getDeliveryFailureParams().setRedeliveryLimit(3)").whole();
}

#[test]
fn a_script_that_fails_is_an_error_of_check() {
    let gaps = in_module("jms.createQueue('q')\njms.createQueue('q')").gaps;
    assert_eq!(Vec::from_iter(gaps.iter().map(|gap| gap.kind.code())), ["failed-script"]);
}

#[test]
fn a_teardown_in_a_folder_is_passed_over() {
    let mut input = crate::weblogic::Input::default();
    let teardown = "edit()\ncmo.destroyJMSSystemResource(getMBean('/JMSSystemResources/m'))";
    for (path, text) in [("x/create.py", &*format!("edit()\n{}", super::MODULE)), ("x/delete.py", teardown)] {
        input.add_found(path, text.into()).unwrap();
    }
    let found = input.import().unwrap();
    found.says(ImportNoteKind::Assumed, "deletes what another creates");
    assert_eq!(found.scenario.model.of_kind(Kind::Module).count(), 1);
}

#[test]
fn a_script_reads_its_queues_from_csv() {
    let code = "import csv\nfor row in csv.DictReader(open('q.csv')):\n  jms.createQueue(row['name']).setJNDIName(row['jndi'])";
    let table = "\u{feff}name,jndi\r\na,jms/a\r\n\r\nb,\"jms/\"\"b\"\",c\"\r\n";
    let found = import(&[("s.py", &*format!("{}{code}", super::MODULE)), ("q.csv", table)]).whole();
    assert_eq!(["a", "b"].map(|name| found.value(Kind::Queue, name, "jndiName")), ["jms/a", "jms/\"b\",c"]);
}
