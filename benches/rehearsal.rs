//! How long `jms-sandbox rehearse` takes on published configurations, and for ten times the servers. It prints Markdown.
//!
//! `CONFIGS` names a folder with one folder for each domain.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use wait4::Wait4;

const ROUNDS: usize = 3;

fn command(options: &[&str], path: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jms-sandbox"));
    command.args(["rehearse", "--jobs", "1"]).args(options).arg(path).stderr(Stdio::null());
    command
}

/// The processor time of the whole process on one thread. The least of a few rounds.
fn time_ms(options: &[&str], path: &Path) -> f64 {
    let round = |_| {
        let end = command(options, path)
            .stdout(Stdio::null())
            .spawn()
            .and_then(|mut child| child.wait4())
            .expect("the command runs");
        assert!(matches!(end.status.code(), Some(0 | 1)), "{} was refused", path.display());
        (end.rusage.utime + end.rusage.stime).as_secs_f64() * 1000.0
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}

/// Its faults, those of them that were tried for themselves, and its runs. None if it is refused.
fn size(path: &Path) -> Option<[usize; 3]> {
    let report: Value = serde_json::from_slice(&command(&["--json"], path).output().ok()?.stdout).ok()?;
    let faults = report["faults"].as_array()?;
    Some([faults.len(), faults.iter().filter(|row| row["sameAs"].is_null()).count(), report["runs"].as_u64()? as usize])
}

/// Four distributed queues with a bean each, and this many messages a second in all. With `is_uneven` no two servers are equal.
fn cluster(servers: usize, per_second: u32, is_uneven: bool) -> PathBuf {
    let each = |count: usize, make: &dyn Fn(usize) -> Value| (0..count).map(make).collect::<Value>();
    let scenario = json!({
        "domain": {
            "clusters": [{ "name": "c" }],
            "servers": each(servers, &|n| json!({ "name": format!("ms{n}"), "cluster": "c", "bootMs": if is_uneven { n } else { 0 } })),
            "stores": [{ "name": "disk", "target": "c" }],
            "jmsServers": [{ "name": "j", "target": "c", "store": "disk" }],
            "modules": [{
                "name": "m", "targets": ["c"],
                "connectionFactories": [{ "name": "cf", "jndiName": "cf", "serverAffinityEnabled": false }],
                "distributedQueues": each(4, &|n| json!({ "name": format!("q{n}"), "jndiName": format!("q{n}") })),
            }],
        },
        "clients": {
            "producers": each(4, &|n| json!({ "name": format!("p{n}"), "factory": "cf", "destination": format!("q{n}"), "perSecond": f64::from(per_second) / 4.0 })),
            "mdbs": each(4, &|n| json!({ "name": format!("b{n}"), "destination": format!("q{n}"), "targets": ["c"], "maxThreads": 4, "workMs": 100 })),
        },
    });
    let path =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("rehearsal-{servers}-{per_second}-{is_uneven}.json"));
    std::fs::write(&path, scenario.to_string()).expect("the target directory is writable");
    path
}

fn main() {
    let folder = std::env::var("CONFIGS").unwrap_or_else(|_| "../shared/data/configs".to_owned());
    let mut domains: Vec<_> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    domains.retain(|path| path.is_dir());
    domains.sort();
    println!(
        "| Domain | Faults | Runs | `rehearse` | With witnesses | With `--repair` too |\n|---|--:|--:|--:|--:|--:|"
    );
    for path in domains {
        let name = path.file_name().unwrap_or_default().display();
        let Some([faults, _, runs]) = size(&path) else {
            println!("| {name} | refused |");
            continue;
        };
        let times =
            [&[][..], &["--json"], &["--json", "--repair"]].map(|options| format!("{:.0} ms", time_ms(options, &path)));
        println!("| {name} | {faults} | {runs} | {} |", times.join(" | "));
    }

    println!(
        "\n| Servers and traffic | Faults | Tried | Runs | `rehearse` | For each fault | Growth |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for (is_uneven, kind) in [(false, "equal"), (true, "all different")] {
        let mut smallest_ms = None;
        for (servers, per_second) in [(4, 40), (40, 40), (40, 400)] {
            let path = cluster(servers, per_second, is_uneven);
            let ([faults, tried, runs], all_ms) = (size(&path).expect("it is rehearsed"), time_ms(&[], &path));
            let each_ms = all_ms / faults as f64;
            let growth = each_ms / *smallest_ms.get_or_insert(each_ms);
            println!(
                "| {servers}, {kind}, {per_second} a second | {faults} | {tried} | {runs} | {all_ms:.0} ms | {each_ms:.1} ms | {growth:.1}× |"
            );
        }
    }
}
