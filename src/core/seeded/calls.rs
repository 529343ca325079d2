//! The hands-on clients of a generated scenario: programs of JMS calls, some of which manage XA transactions.

use rand::RngExt;
use serde_json::{Value, json};

use super::generate::{Generator, HEAL_MS, extend};

/// By now every server is up again, so that whatever is still in doubt can be decided.
pub(super) const LAST_DECISION_MS: u64 = 100_000;

/// The calls of one client, with the time that it has reached.
struct Program {
    client: String,
    at_ms: u64,
    steps: Vec<(u64, Value)>,
}

impl Program {
    fn call(&mut self, method: &str, arguments: Value) {
        let mut step = json!({"do": "call", "client": self.client, "method": method});
        extend(&mut step, arguments);
        self.steps.push((self.at_ms, step));
    }

    fn wait(&mut self, wait_ms: u64) {
        self.at_ms = (self.at_ms + wait_ms).min(HEAL_MS - 1);
    }

    fn open_xa(&mut self) {
        self.call("lookup", json!({"factory": "jms/xa"}));
        self.call("createXAConnection", json!({"as": "connection"}));
        self.call("createXASession", json!({"as": "session"}));
        self.call("getXAResource", json!({}));
    }

    fn decide(&mut self, xid: &str, commit: bool) {
        self.call(if commit { "commit" } else { "rollback" }, json!({"xid": xid}));
    }

    /// Another thread calls, since the main one may be blocked.
    fn exit(&mut self) {
        self.call("exit", json!({"thread": "other"}));
    }
}

impl Generator {
    /// Each client has one session. The name of one that is not XA begins with its acknowledge mode.
    pub(super) fn calls(&mut self) -> Vec<(u64, Value)> {
        let (mut programs, mut xids) = (Vec::new(), Vec::new());
        for number in 0..self.pick(&[0, 1, 2, 3]) {
            programs.push(self.xa_program(number, &mut xids));
        }
        for number in 0..self.pick(&[0, 1, 2]) {
            programs.push(self.plain_program(number));
        }
        // A manager needs nothing of the client that prepared: one comes amid the faults, and one after them.
        for (client, at_ms) in [("manager", self.draws.random_range(2000..HEAL_MS)), ("lastManager", LAST_DECISION_MS)]
        {
            if !xids.is_empty() {
                let mut manager = Program { client: client.to_owned(), at_ms, steps: Vec::new() };
                manager.open_xa();
                for xid in &xids {
                    if at_ms == LAST_DECISION_MS || self.chance(60) {
                        manager.decide(xid, self.chance(60));
                    }
                }
                programs.push(manager);
            }
        }
        let ended = programs.into_iter().flat_map(|mut program| {
            program.at_ms = program.at_ms.max(HEAL_MS);
            program.exit();
            program.steps
        });
        ended.collect()
    }

    /// It has looked up `source` and `target`.
    fn program(&mut self, client: String, source: &str) -> Program {
        let mut program = Program { client, at_ms: self.draws.random_range(0..2500), steps: Vec::new() };
        let server = if self.chance(75) { self.server() } else { "c".to_owned() };
        let target = self.pick(&["work", "work", "next", "single", "news", "alerts", "out", source]);
        program.call("initialContext", json!({"server": server, "colocated": self.chance(20)}));
        program.call("lookup", json!({"destination": format!("jms/{source}"), "as": "source"}));
        program.call("lookup", json!({"destination": format!("jms/{target}"), "as": "target"}));
        program
    }

    /// Makes a producer, a consumer and a message in the program's session, and starts its connection.
    fn attach(&mut self, program: &mut Program, durable: bool) {
        program.call("createProducer", json!({"to": "target"}));
        if self.chance(30) {
            program.call("setUnitOfOrder", json!({"name": "A"}));
        }
        if durable {
            let subscription = json!({"from": "source", "subscription": program.client, "as": "consumer"});
            program.call("createSharedDurableConsumer", subscription);
        } else {
            program.call("createConsumer", json!({"from": "source", "as": "consumer"}));
        }
        program.call("start", json!({"on": "connection"}));
        program.call("createTextMessage", json!({"text": "by hand", "as": "message"}));
        program.call("setIntProperty", json!({"on": "message", "name": "k", "value": self.pick(&["0", "1", "2"])}));
    }

    fn send(&mut self, program: &mut Program, may_be_async: bool) {
        let options = json!({
            "message": "message", "deliveryMode": self.pick(&["Persistent", "Persistent", "Persistent", "Non-Persistent"]),
            "timeToLive": self.pick(&[0, 0, 0, 500]), "async": may_be_async && self.chance(15),
        });
        program.call("send", options);
    }

    fn xa_program(&mut self, number: u32, xids: &mut Vec<String>) -> Program {
        let source = self.pick(&["work", "work", "single", "single", "alerts"]);
        let mut program = self.program(format!("xa{number}"), source);
        program.open_xa();
        let durable = source == "alerts" && self.chance(70);
        self.attach(&mut program, durable);
        for turn in 0..self.pick(&[1, 2, 3]) {
            let xid = format!("x{number}-{turn}");
            program.call("start", json!({"xid": xid}));
            for _ in 0..self.pick(&[0, 1, 1, 2]) {
                program.call("receive", json!({"timeoutMs": 40, "as": "received"}));
            }
            for _ in 0..self.pick(&[0, 1, 2, 3]) {
                self.send(&mut program, false);
            }
            program.wait(self.pick(&[100, 150]));
            program.call("end", json!({"xid": xid}));
            if self.chance(12) {
                program.decide(&xid, false);
                continue;
            }
            program.call("prepare", json!({"xid": xid}));
            program.wait(self.pick(&[0, 30]));
            if self.chance(30) {
                self.strike_in_doubt(&mut program);
            }
            if self.chance(65) {
                program.wait(self.pick(&[0, 200]));
                program.decide(&xid, self.chance(65));
            }
            xids.push(xid);
        }
        program
    }

    /// Chance alone seldom brings a fault between the two phases.
    fn strike_in_doubt(&mut self, program: &mut Program) {
        match self.draws.random_range(0..5_u32) {
            0 => program.exit(),
            1 => program.steps.push((program.at_ms, json!({"do": "reload"}))),
            _ => {
                let server = self.server();
                program.steps.push((program.at_ms, json!({"do": "crash", "server": server})));
                program.wait(self.pick(&[0, 100]));
                program.steps.push((program.at_ms, json!({"do": "start", "server": server})));
            }
        }
    }

    /// Its calls come in any order, so that many are refused.
    fn plain_program(&mut self, number: u32) -> Program {
        let mode = self.pick(&["Auto", "Client", "Client", "Dups-Ok", "Transacted", "Transacted"]);
        let source = self.pick(&["work", "work", "single", "single", "news", "alerts"]);
        let mut program = self.program(format!("{mode} {number}"), source);
        program.call("lookup", json!({"factory": self.pick(&["jms/f1", "jms/f2"])}));
        program.call("createConnection", json!({"as": "connection"}));
        program.call("createSession", json!({"mode": mode, "as": "session"}));
        let (durable, listens) = (source == "alerts" && self.chance(70), self.chance(30));
        self.attach(&mut program, durable);
        if listens {
            program.call("setMessageListener", json!({"as": "listener"}));
        } else {
            program.call("receiveNoWait", json!({"as": "received"}));
        }
        let session = json!({"on": "session"});
        for _ in 0..self.pick(&[8, 20]) {
            program.wait(self.pick(&[0, 20, 150]));
            match self.draws.random_range(0..40_u32) {
                0..12 => self.send(&mut program, true),
                12..26 if listens => program.call(self.pick(&["letReturn", "letReturn", "letThrow"]), json!({})),
                12..20 => program.call("receiveNoWait", json!({"as": "received"})),
                20..26 => program.call("receive", json!({"timeoutMs": 100, "as": "received"})),
                26..32 if mode == "Transacted" => program.call("commit", session.clone()),
                26..32 => program.call("acknowledge", json!({"on": if listens { "message" } else { "received" }})),
                32..35 => program.call(if mode == "Transacted" { "rollback" } else { "recover" }, session.clone()),
                35 => program.call("stop", json!({"on": "connection"})),
                36 | 37 => program.call("start", json!({"on": "connection"})),
                38 => program.call("close", json!({"on": self.pick(&["consumer", "session", "connection"])})),
                _ => {
                    program.call("close", json!({"on": "consumer"}));
                    program.call("unsubscribe", json!({"subscription": program.client}));
                }
            }
        }
        program
    }
}
