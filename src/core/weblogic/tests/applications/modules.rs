use serde_json::json;

use super::*;
use crate::domain::Topology;
use crate::rule::Rule;
use crate::rule_tests::Plan;
use crate::scenario::Scenario;
use crate::weblogic::ExportFormat;
use crate::weblogic::ImportNoteKind::{Assumed, Problem};

fn rules(import: &Import) -> Vec<Rule> {
    Topology::resolve(&import.scenario.model).findings.iter().map(|finding| finding.rule).collect()
}

#[test]
fn app_02_app_03_app_04_a_packaged_module_runs_where_its_deployment_says_and_its_bean_follows_the_link() {
    let import = with_domain(&deployment(""), &[("shop-2.ear", ear(LINKED))]);
    assert_eq!((import.warnings(), rules(&import)), (vec![], vec![]));
    assert_eq!(import.value(Kind::Module, "own", "application"), "shop");
    assert_eq!(Scenario::parse(&import.scenario.to_json()).as_ref(), Ok(&import.scenario));
    let mut run = Plan(import.scenario).start();
    run.send(3, "application: shop, destination: 'own#work', factory: weblogic.jms.ConnectionFactory");
    assert_eq!((run.consumed("Packer"), run.hosts("work")), (3, vec!["ms2".to_owned()]));
}

#[test]
fn app_02_a_module_without_a_type_or_a_listing_is_no_jms_module() {
    let untyped =
        import(&[("weblogic-application.xml", &*APPLICATION.replace("<type>JMS</type>", "")), ("own-jms.xml", OWN)]);
    untyped.says(Problem, "which means JDBC");
    let unlisted = import(&[("shop.ear", zip(&[("jms/own-jms.xml", OWN)]))]);
    unlisted.says(Problem, "no weblogic-application.xml lists it");
    assert_eq!([untyped.names_of(Kind::Module), unlisted.names_of(Kind::Module)].concat(), [""; 0]);
    import(&[("weblogic-application.xml", APPLICATION)]).says(Problem, "module own is not among the files");
}

#[test]
fn app_01_a_module_is_deployed_on_its_own_and_no_export_has_it() {
    let model = "appDeployments: {Application: {queues: {SourcePath: wlsdeploy/own-jms.xml, Target: c1, SubDeployment: {group: {Target: jms1}}}}}";
    let mut import = with_domain("", &[("own-jms.xml", OWN.into()), ("m.yaml", model.into())]);
    assert_eq!(
        ["application", "packaged"].map(|name| import.value(Kind::Module, "queues", name)),
        [json!("queues"), json!(false)]
    );
    assert_eq!(import.value(Kind::Subdeployment, "group", "targets"), json!(["jms1"]));
    import.keep_baseline();
    import.scenario.model = Plan(import.scenario.clone()).set("queue work", "redeliveryLimit: 9").0.model;
    for format in [ExportFormat::Wdt, ExportFormat::Xml, ExportFormat::Wlst, ExportFormat::Changes] {
        assert!(
            import
                .scenario
                .export(format)
                .files
                .iter()
                .all(|(_, text)| !text.contains("'work'") && !text.contains("queues"))
        );
    }
}

#[test]
fn app_04_a_group_without_a_target_is_a_warning_and_without_a_deployment_an_assumption() {
    let untargeted = with_domain(&deployment("").replace("<name>group", "<name>other"), &[("shop.ear", ear(LINKED))]);
    assert_eq!(rules(&untargeted), [Rule::APP_4]);
    let assumed = with_domain("", &[("shop.ear", ear(LINKED))]);
    assumed.says(Assumed, "subdeployment group of JMS module own, so it goes to jms1");
    assert_eq!(rules(&assumed), []);
    let idle = with_domain("<app-deployment><name>shop</name></app-deployment>", &[("shop.ear", ear(LINKED))]);
    assert_eq!(idle.value(Kind::Application, "shop", "deployed"), false);
}

#[test]
fn app_06_two_applications_keep_their_own_modules_beans_and_names() {
    let named = OWN.replace("</queue>", "<jndi-name>jms/${APPNAME}/work</jndi-name></queue>");
    let of = |comment: &str| {
        zip(&[
            ("META-INF/weblogic-application.xml", APPLICATION.to_owned()),
            ("jms/own-jms.xml", format!("{named}{comment}")),
            ("beans/META-INF/weblogic-ejb-jar.xml", weblogic(LINKED, comment)),
        ])
    };
    let import = with_domain("", &[("a.ear", of("")), ("b.ear", of("<!-- b -->"))]);
    assert_eq!((import.names_of(Kind::Module), rules(&import)), (vec!["sys", "own", "b#own"], vec![]));
    assert_eq!(import.value(Kind::Mdb, "b#Packer", "destination"), "b#own#work");
    let topology = Topology::resolve(&import.scenario.model);
    let names =
        ["own!work", "b#own!work"].map(|key| topology.runtime_name(topology.members.find(key).unwrap()).to_string());
    assert_eq!(names, ["a#own!work", "b#own!work"]);
    assert!(topology.scope_binding("jms/a/work").is_some() && topology.scope_binding("jms/b/work").is_some());
}

#[test]
fn app_03_an_ear_alone_runs_with_stand_ins_and_its_queue_stays_private() {
    let mut import = import(&[("shop.ear", ear(LINKED))]);
    import.add_demo();
    import.says(Assumed, "where these beans run");
    assert_eq!(
        (import.names_of(Kind::Queue), import.value(Kind::Queue, "work", "jndiName")),
        (vec!["work"], json!(null))
    );
    let mut run = Plan(import.scenario).start();
    assert_eq!((run.until(2000).consumed("Packer") > 0, run.warnings()), (true, vec![]));
}

#[test]
fn ejb_01_a_bean_alone_gets_a_stand_in_of_its_type_behind_its_provider_url() {
    let properties =
        [("destinationLookup", "jms/a"), ("destinationType", "jakarta.jms.Topic"), ("providerURL", "t3://far:1")];
    let mut import = import(&[("ejb-jar.xml", standard(&properties, "", ""))]);
    import.add_demo();
    import.says(Assumed, "where the provider URL of message-driven bean Packer leads");
    assert_eq!(import.names_of(Kind::Topic), ["a"]);
    assert!(Plan(import.scenario).start().until(2000).consumed("Packer") > 0);
}
