use serde_json::{Value, json};

use super::*;
use crate::weblogic::ImportNoteKind::{NotModelled, Problem, Read};

const BEAN: &str = r#"/weblogic-ejb-jar/weblogic-enterprise-bean/[ejb-name="Packer"]/message-driven-descriptor"#;
const QUEUE: &str = r#"/weblogic-jms/queue/[name="work"]"#;

/// Each assignment is a path, a value and an operation. The path's first step says which descriptor it is for.
fn plan(assignments: &[(&str, &str, &str)]) -> Vec<u8> {
    let (mut variables, mut overrides) = (String::new(), String::new());
    for (index, (path, value, operation)) in assignments.iter().enumerate() {
        let nil = if *value == "nil" { " xsi:nil='true'" } else { "" };
        variables += &format!("<variable><name>v{index}</name><value{nil}>{value}</value></variable>");
        let root = path.split('/').nth(1).unwrap();
        let (module, uri) =
            if root == "weblogic-jms" { ("shop.ear", "jms/own-jms.xml") } else { ("beans.jar", "META-INF/x.xml") };
        overrides += &format!(
            "<module-override><module-name>{module}</module-name><module-descriptor><root-element>{root}</root-element><uri>{uri}</uri>
            <variable-assignment><name>v{index}</name><xpath>{path}</xpath><operation>{operation}</operation></variable-assignment>
            </module-descriptor></module-override>"
        );
    }
    format!(
        "<deployment-plan xmlns='http://xmlns.oracle.com/weblogic/deployment-plan'><application-name>shop</application-name>
        <variable-definition>{variables}</variable-definition>{overrides}</deployment-plan>"
    )
    .into()
}

fn planned(assignments: &[(&str, &str, &str)]) -> Import {
    with_domain("", &[("shop.ear", ear(ON_Q)), ("Plan.xml", plan(assignments))])
}

fn to(destination: &str) -> Vec<u8> {
    plan(&[(&format!("{BEAN}/destination-jndi-name"), destination, "replace")])
}

#[test]
fn plan_01_the_deployment_names_its_plan_from_its_plan_folder() {
    let files = |deployment: &str| {
        folder(&[
            ("d/config/config.xml", config(deployment).into()),
            ("d/config/jms/sys-jms.xml", SYSTEM.into()),
            ("d/shop-2.ear", ear(ON_Q)),
            ("d/plans/prod/Plan.xml", to("jms/prod")),
            ("d/plans/test/Plan.xml", to("jms/test")),
        ])
    };
    for (paths, expected) in [
        ("<plan-dir>/u01/plans/prod</plan-dir><plan-path>Plan.xml</plan-path>", "jms/prod"),
        ("<plan-dir>/u01/plans/prod</plan-dir><plan-path>/u01/test/Plan.xml</plan-path>", "jms/test"),
        ("<plan-path>plans\\prod\\Plan.xml</plan-path>", "jms/prod"),
        ("", "jms/q"),
    ] {
        assert_eq!(files(&deployment(paths)).packer("destination"), expected, "{paths}");
    }
    files("").says(Problem, "has several; import it with one of them");
    let missing = with_domain(&deployment("<plan-path>p/Plan.xml</plan-path>"), &[("shop-2.ear", ear(ON_Q))]);
    missing.says(Problem, "The plan of application shop, Plan.xml, is not among the files");
}

#[test]
fn plan_02_a_variable_must_be_defined_and_a_list_is_quoted_items() {
    let keys = format!("{QUEUE}/destination-key");
    let after = |operation| planned(&[(&keys, r#""b", "c""#, operation)]).value(Kind::Queue, "work", "destinationKeys");
    assert_eq!([after("add"), after("replace")], [json!(["a", "b", "c"]), json!(["b", "c"])]);
    let undefined = String::from_utf8(to("jms/new")).unwrap().replacen("v0", "other", 1);
    with_domain("", &[("shop.ear", ear(ON_Q)), ("Plan.xml", undefined.into())])
        .says(Problem, "its variable is not defined");
}

#[test]
fn plan_03_ejb_02_a_plan_beats_both_descriptors_and_other_descriptors_are_not_modelled() {
    let property = |name: &str| {
        format!(
            r#"/ejb-jar/enterprise-beans/message-driven/[ejb-name="Packer"]/activation-config/activation-config-property/[activation-config-property-name="{name}"]/activation-config-property-value"#
        )
    };
    let import = import(&[
        ("ejb-jar.xml", standard(&[("destinationLookup", "jms/old"), ("password", "hunter1")], "", "").into()),
        ("weblogic-ejb-jar.xml", weblogic(ON_Q, "<dispatch-policy>wm</dispatch-policy>").into()),
        (
            "Plan.xml",
            plan(&[
                (&property("destinationLookup"), "jms/new", "replace"),
                (&property("password"), "hunter2", ""),
                (&format!("{BEAN}/provider-url"), "t3://clerk:hunter2@h:1", ""),
                (r#"/weblogic-application/work-manager/[name="wm"]/max-threads-constraint/count"#, "6", ""),
                ("/weblogic-web-app/context-root", "hunter2", ""),
            ]),
        ),
    ]);
    assert_eq!([import.packer("destination"), import.packer("maxThreads")], [json!("jms/new"), json!(6)]);
    import.says(NotModelled, "The plan's assignments in weblogic-web-app.");
    assert!(!import.all_text().contains("hunter"), "{}", import.all_text());
}

#[test]
fn plan_04_a_condition_is_a_step_of_its_own_or_follows_its_list() {
    for path in [QUEUE, "/weblogic-jms/queue[name='work']", r#"/weblogic-jms/queue[@name = "work"]"#] {
        let import = planned(&[(&format!("{path}/delivery-failure-params/redelivery-limit"), "5", "")]);
        assert_eq!(import.value(Kind::Queue, "work", "redeliveryLimit"), 5, "{path}");
    }
    planned(&[("/weblogic-jms/queue[1]/jndi-name", "x", "")]).says(Problem, "its xpath is not of the form");
}

#[test]
fn plan_05_assignments_add_replace_and_remove_in_order_and_the_summary_has_both_values() {
    let (pool, limit) =
        (format!("{BEAN}/pool/max-beans-in-free-pool"), format!("{QUEUE}/delivery-failure-params/redelivery-limit"));
    let import = planned(&[(&pool, "4", ""), (&pool, "8", "replace"), (&pool, "nil", ""), (&limit, "x", "remove")]);
    assert_eq!(
        [import.packer("maxBeansInFreePool"), import.value(Kind::Queue, "work", "redeliveryLimit")],
        [json!(8), Value::Null]
    );
    import.says(Read, "The plan changes max-beans-in-free-pool of Packer from unset to 4.");
    import.says(Read, "of Packer from 4 to 8.");
    import.says(Read, "redelivery-limit of work from 1 to unset.");
    assert_eq!(import.warnings(), [""; 0]);
    for (path, operation) in [(pool.clone(), "replace"), (pool.replace("Packer", "Pucker"), "add")] {
        let import = planned(&[(&path, "4", operation)]);
        import.says(Problem, "it matches nothing");
        assert_eq!((import.packer("maxBeansInFreePool"), import.names_of(Kind::Mdb).len()), (Value::Null, 1));
    }
}

#[test]
fn plan_05_a_plan_alone_describes_an_annotated_bean() {
    let import = import(&[("Plan.xml", plan(&[(&format!("{BEAN}/destination-jndi-name"), "jms/q", "")]))]);
    assert_eq!([import.packer("destination"), import.packer("application")], ["jms/q", "shop"]);
}

#[test]
fn plan_06_a_plan_adds_and_deletes_no_resource_and_leaves_system_modules_alone() {
    let import =
        planned(&[(r#"/weblogic-jms/queue/[name="new"]/jndi-name"#, "jms/new", "add"), (QUEUE, "x", "remove")]);
    assert_eq!((import.names_of(Kind::Queue), import.warnings().len()), (vec!["work"], 2));
    let system = plan(&[(r#"/weblogic-jms/uniform-distributed-queue/[name="q"]/jndi-name"#, "jms/new", "")]);
    let system = String::from_utf8(system).unwrap().replace("own-jms", "sys-jms");
    let import = with_domain("", &[("Plan.xml", system.into())]);
    import.says(Problem, "A plan never applies to a system module");
    assert_eq!(import.value(Kind::DistributedQueue, "q", "jndiName"), "jms/q");
}

#[test]
fn a_plan_that_copies_a_large_value_again_and_again_is_refused() {
    let path = format!("{BEAN}/jms-client-id");
    let text = String::from_utf8(plan(&vec![(&*path, "x", ""); 30])).unwrap();
    let text = text.replacen(">x<", &format!(">{}<", "x".repeat(1 << 20)), 1);
    let text =
        (1..30).fold(text, |text, n| text.replace(&format!("<name>v{n}</name><xpath>"), "<name>v0</name><xpath>"));
    assert!(try_import(&[("Plan.xml", text)]).err().unwrap().cause.contains("than the limit of"));
}
