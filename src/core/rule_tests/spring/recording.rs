//! Our calls, against those that `scripts/record-spring` took down from the real library.

use super::{app, one_server};
use crate::domain::{Kind, ResourceKey};
use crate::sim::spring_code;

const RECORDING: &str = include_str!("../../../../tests/spring/calls.txt");

#[test]
fn spr_01_to_spr_11_our_calls_are_those_of_the_real_library() {
    let cases: Vec<_> = RECORDING.lines().filter_map(|line| line.split_once(" | ")).collect();
    assert_eq!(cases.len(), 9 + 4 * 5);
    for (client, recorded) in cases {
        let ((kind, attributes), mut run) = (client.split_once(' ').unwrap(), one_server());
        if kind == "producer" {
            run.add("producer c", &format!("{attributes}, priority: 7, everyMs: 1000")).until(1500);
        } else {
            // The work on the second message fails, and the stand-in does not deliver it again.
            run.set("distributedQueue q", "redeliveryLimit: 0").send(2, "properties: {n: [1, 2]}");
            run.add("consumer c", &format!("{attributes}, poison: n = 2, workMs: 10")).until(1500);
        }
        let ours: Vec<_> = run.simulation.spring_calls(app(&run, "c")).iter().map(ToString::to_string).collect();
        assert_eq!(ours.join(" "), recorded, "{client}");
    }
}

fn code(kind: Kind, attributes: &str) -> Option<String> {
    let mut run = one_server();
    run.add(&format!("{} c", kind.key()), &format!("autoStart: false, {attributes}"));
    spring_code(&run.simulation.model().get(&ResourceKey::new(kind, "c")).unwrap().attributes)
}

#[test]
fn spr_14_the_code_shows_the_client_as_it_is_set() {
    assert_eq!((code(Kind::Producer, "count: 1"), code(Kind::Consumer, "receiveWith: Receive")), (None, None));
    let shows = |kind, attributes, lines: &[&str]| {
        let code = code(kind, attributes).unwrap();
        lines.iter().for_each(|line| assert!(code.contains(line), "{line}\n{code}"));
    };
    shows(
        Kind::Producer,
        "count: 1, sendWith: CachingJmsTemplate, sessionCacheSize: 8, priority: 7, unitOfOrder: A",
        &[
            "new CachingConnectionFactory(",
            "setSessionCacheSize(8)",
            "Ignored without",
            "setPriority(7)",
            "setUnitOfOrder(\"A\")",
        ],
    );
    shows(
        Kind::Consumer,
        "receiveWith: SpringContainer, concurrency: 10, cacheLevel: None, acknowledgeMode: Client",
        &["setConcurrency(\"1-10\")", "\"CACHE_NONE\"", "CLIENT_ACKNOWLEDGE", "Spring recovers"],
    );
    shows(Kind::Consumer, "receiveWith: SpringBootContainer", &["@JmsListener(", "destination = \"q\"", "rolls back"]);
    shows(Kind::Consumer, "receiveWith: JmsTemplate, selector: a = 1", &["receiveSelected("]);
}

#[test]
fn what_a_person_typed_stays_within_its_literal() {
    let code = code(Kind::Producer, r#"count: 1, sendWith: JmsTemplate, body: "\");\n\\u0022 exit(""#).unwrap();
    assert!(code.ends_with("destination, \"\\\");\\n\\\\u0022 exit(\");\n"), "{code}");
}
