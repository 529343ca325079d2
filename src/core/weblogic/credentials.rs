//! Keeps passwords, user names and keys out of everything that import keeps or says.

/// A name with one of these in it is taken for a credential's. Better one setting too few than one password too many.
const SECRET_WORDS: &[&str] =
    &["pass", "pwd", "secret", "credential", "encrypted", "principal", "token", "user", "auth", "key", "jaas"];

/// These are too short, or too common, to count within a name.
const SECRET_ENDINGS: &[&str] = &["pw", "uid", "login", "identity"];

pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word)) || SECRET_ENDINGS.iter().any(|end| name.ends_with(end))
}

/// How WebLogic writes what it has encrypted.
pub(super) fn is_encrypted(value: &str) -> bool {
    ["{AES", "{3DES"].iter().any(|mark| value.contains(mark))
}

/// A URL or a connection string without its user, its password and its secret parameters.
pub(super) fn scrub(text: &str) -> String {
    let text = without_secret_parameters(text);
    let mut parts = text.split("://");
    let mut clean = without_oracle_login(parts.next().unwrap_or_default());
    for part in parts {
        clean += "://";
        clean += &part[login_end(part)..];
    }
    clean
}

/// Where `user:password@` ends. The last `@` counts, as a password may hold one, but not those of a placeholder.
fn login_end(text: &str) -> usize {
    let (mut end, mut at) = (0, 0);
    while let Some(found) = text[at..].find('@') {
        let rest = &text[at + found..];
        let placeholder = match rest.strip_prefix("@@") {
            Some(inner) if inner.starts_with(|letter: char| letter.is_ascii_uppercase()) => {
                inner.find("@@").map(|length| length + 4)
            }
            // Such as t3://@host@:7001.
            None if at + found == 0 => rest[1..].find('@').map(|length| length + 2),
            _ => None,
        };
        at += found + placeholder.unwrap_or(1);
        if placeholder.is_none() {
            end = at;
        }
    }
    end
}

/// `jdbc:oracle:thin:scott/tiger@host` and `scott/tiger@host`.
fn without_oracle_login(text: &str) -> String {
    let Some(end) = login_end(text).checked_sub(1).filter(|&end| text[..end].contains(['/', ':'])) else {
        return text.to_owned();
    };
    let is_jdbc = text.to_ascii_lowercase().starts_with("jdbc:");
    let driver = text[..end].match_indices(':').take(if is_jdbc { 3 } else { 0 }).last();
    format!("{}{}", &text[..driver.map_or(0, |(at, _)| at + 1)], &text[end..])
}

/// Such as `?password=x&`, `;pwd=x;` and `(PASSWORD="x")`. An unquoted value runs to the next parameter.
fn without_secret_parameters(text: &str) -> String {
    let (mut clean, mut rest) = (String::new(), text);
    while let Some((before, value)) = rest.split_once('=') {
        let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '_' | '-');
        let head = before.trim_end().trim_end_matches(is_in_name);
        if !is_secret_name(&before[head.len()..]) {
            clean += &rest[..=before.len()];
            rest = value;
            continue;
        }
        clean += head;
        let value = value.trim_start();
        let closing = match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value[1..].find(quote).map(|at| at + 2),
            Some('{') => value.find('}'),
            _ => Some(0),
        };
        let tail = &value[closing.unwrap_or(value.len())..];
        let starts_parameter = |&(at, _): &(usize, &str)| {
            let next = tail[at + 1..].trim_start_matches([')', '(', ' ']);
            next.is_empty() || next.trim_start_matches(is_in_name).starts_with('=')
        };
        let end = tail.match_indices(['&', ';', ')']).take(64).find(starts_parameter);
        rest = end.map_or("", |(at, mark)| &tail[at + usize::from(mark != ")")..]);
    }
    if rest.is_empty() && clean.len() < text.len() {
        clean.trim_end_matches(['?', '&', ';', ' ']).to_owned()
    } else {
        clean + rest
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn short_names_of_credentials_count_at_the_end_of_a_name() {
        assert_eq!(super::scrub("tcp://h:1?login=a&mq.pw=b&uid=c&pwm=d"), "tcp://h:1?pwm=d");
        assert!(!super::is_secret_name("LoginURL"));
    }
}
