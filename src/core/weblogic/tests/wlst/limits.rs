//! A script cannot take the import's time, memory or stack.

use super::super::try_import;
use super::other_files::{PROPERTIES, SCRIPT};

/// On a stack of the size that WebAssembly has.
fn refusal(code: String) -> String {
    let read = move || try_import(&[("s.py", format!("cd('/')\n{code}"))]).err().map(|error| error.to_string());
    std::thread::Builder::new().stack_size(1 << 20).spawn(read).unwrap().join().unwrap().unwrap_or_default()
}

#[test]
fn a_script_past_a_limit_is_refused_at_its_line() {
    for (code, limit) in [
        ("x = 'a' * 9999\nwhile 1:\n  try: x == x\n  except: pass", "5000000 steps"),
        ("x = 'a'\nwhile 1: x += x", "128 MiB"),
        ("x = range(10 ** 12)", "128 MiB"),
        ("x = [0] * 2 ** 62", "128 MiB"),
        ("x = ('a' * 99999).join('b' * 99999)", "128 MiB"),
        ("def f(): f()\nf()", "limit of 150"),
        ("def f():\n  if sys.argv: [f() for x in sys.argv]\nf()", "limit of 150"),
        ("x = 'exec x'\nexec x", "limit of 150"),
        ("class A:\n  def __str__(self): return '%s' % self\nstr(A())", "limit of 150"),
        ("class A:\n  def __getattr__(self, name): return self\nA()()", "limit of 150"),
        ("x = []\nx.append(x)\nrepr(x)", "limit of 150"),
        ("x = []\nx.append(x)\nx < x", "limit of 150"),
    ] {
        let refusal = refusal(code.to_owned());
        assert!(refusal.starts_with("s.py:") && refusal.contains(limit), "{code}: {refusal}");
    }
    for opening in ["(", "[", "-", "not ", "lambda: ", "f(1 | 2 ^ 3 & 4 << 5 + 6 * "] {
        let closing = ")".repeat(999 * usize::from(opening.contains(['(', '['])));
        assert!(refusal(opening.repeat(999) + "1" + &closing).contains("limit of 40"), "{opening}");
    }
    assert!(refusal("#".repeat(4 << 20)).contains("limit of 4 MiB"));
}

#[test]
fn long_chains_and_deep_values_are_within_the_limits() {
    let elifs = "if 0: pass\n".to_owned() + &"elif 0: pass\n".repeat(2000);
    for code in
        ["'a'".to_owned() + &" + 'a'.lower()".repeat(2000), elifs, "x = []\nfor n in range(20000): x = [x]".to_owned()]
    {
        assert_eq!(refusal(code), "");
    }
}

#[test]
fn a_script_with_any_word_changed_is_read_or_refused_with_its_place() {
    let others = ["None", "sys.argv", "cmo", "[]", "0", "exit()", "store"];
    let words: Vec<_> = SCRIPT.split_inclusive(['(', ')', ',', ' ', '.']).collect();
    let changeable = words.iter().enumerate().filter(|(_, word)| word.len() > 3 && !word.contains('\n'));
    for (at, word) in changeable {
        let (before, after) = (words[..at].concat(), words[at + 1..].concat());
        let text = format!("{before}{}{}{after}", others[at % others.len()], &word[word.len() - 1..]);
        if let Err(error) = try_import(&[("s.py", &*text), ("shop.properties", PROPERTIES)]) {
            assert!(error.location.place.is_some() && error.cause.contains("not valid Python 2"), "{error}");
        }
    }
}
