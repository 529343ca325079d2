//! What kind of file a text seems to be. A file of the wrong kind may hold a password, so a refusal names its kind and
//! never quotes it.

use super::{ListOwner, TOP_LEVEL};
use crate::document::{MapEntry, Node, NodeContent, ReadError, TextPlace};
use crate::domain::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Scenario,
    Lesson,
    Course,
    Backup,
    WdtModel,
    DomainConfiguration,
    OldDomainConfiguration,
    ModuleDescriptor,
    BeanDescriptor,
    SpringContext,
    DeploymentPlan,
    DataSourceDescriptor,
    WebPage,
    OtherXml,
    KubernetesManifest,
    OtherYaml,
    /// Empty, or with a syntax error and no sign of what it was meant to be.
    UnclearYaml,
    WlstScript,
    ShellScript,
    JavaSource,
    Log,
    KeyOrCertificate,
    Properties,
    PlainText,
}

/// The start of a text is enough to tell, and a log may be very long.
const LINES_READ: usize = 500;

const WLST_CALLS: &[&str] =
    &["connect(", "readDomain(", "readTemplate(", "startEdit(", "edit(", "cmo.", "cd(", "getMBean(", "activate("];

impl FileKind {
    pub fn of(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_start().starts_with('<') {
            return Self::of_markup(text);
        }
        match Node::parse(text) {
            Ok(Node { content: NodeContent::Null, .. }) => Self::of_lines(text).unwrap_or(Self::UnclearYaml),
            Ok(root) => Self::of_tree(&root).or_else(|| Self::of_lines(text)).unwrap_or(match root.content {
                NodeContent::Map(_) | NodeContent::List(_) => Self::OtherYaml,
                NodeContent::Null | NodeContent::Plain(_) | NodeContent::Quoted(_) => Self::PlainText,
            }),
            Err(_) => Self::of_keys(text).or_else(|| Self::of_lines(text)).unwrap_or(Self::UnclearYaml),
        }
    }

    /// As it follows "it seems to be".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Scenario => "a scenario",
            Self::Lesson => "a lesson",
            Self::Course => "a course",
            Self::Backup => "a backup of workspaces",
            Self::WdtModel => "a WDT model",
            Self::DomainConfiguration => "a domain's config.xml",
            Self::OldDomainConfiguration => "a config.xml of WebLogic 8.1, which must be upgraded first",
            Self::ModuleDescriptor => "a JMS module descriptor",
            Self::BeanDescriptor => "an enterprise bean descriptor",
            Self::SpringContext => "a Spring context",
            Self::DeploymentPlan => "a deployment plan",
            Self::DataSourceDescriptor => "a data source descriptor",
            Self::WebPage => "a web page",
            Self::OtherXml => "XML about something else",
            Self::KubernetesManifest => "a Kubernetes manifest",
            Self::OtherYaml => "YAML or JSON about something else",
            Self::UnclearYaml | Self::PlainText => "plain text",
            Self::WlstScript => "a WLST script",
            Self::ShellScript => "a shell script",
            Self::JavaSource => "Java source code",
            Self::Log => "a log",
            Self::KeyOrCertificate => "a key or a certificate",
            Self::Properties => "a properties file",
        }
    }

    /// Says why `text` could not be read as a file of this kind: by `error` if it is one, else by what it seems to be.
    pub fn refusal(self, text: &str, error: ReadError) -> ReadError {
        match Self::of(text) {
            // Syntax errors quote nothing.
            found if found == self || found == Self::UnclearYaml => error,
            Self::Scenario if self == Self::Lesson => {
                TextPlace::START.error("this is a scenario; a lesson has a title, tasks and a scenario inside it")
            }
            found => {
                let can_import = [
                    Self::WdtModel,
                    Self::DomainConfiguration,
                    Self::ModuleDescriptor,
                    Self::BeanDescriptor,
                    Self::DeploymentPlan,
                    Self::WlstScript,
                ]
                .contains(&found);
                let hint = if can_import { "; import it" } else { "" };
                TextPlace::START.error(format!("this is not {}: it seems to be {}{hint}", self.noun(), found.noun()))
            }
        }
    }

    fn of_markup(text: &str) -> Self {
        let mut tags = text.split('<').skip(1).take(LINES_READ);
        let tag = tags.find(|tag| tag.starts_with(char::is_alphanumeric)).unwrap_or_default();
        let name = tag.split(|letter: char| letter.is_whitespace() || matches!(letter, '>' | '/')).next();
        match name.and_then(|name| name.rsplit(':').next()).unwrap_or_default() {
            "domain" => Self::DomainConfiguration,
            "Domain" => Self::OldDomainConfiguration,
            "weblogic-jms" => Self::ModuleDescriptor,
            "weblogic-ejb-jar" | "ejb-jar" | "weblogic-application" => Self::BeanDescriptor,
            "beans" => Self::SpringContext,
            "deployment-plan" => Self::DeploymentPlan,
            "jdbc-data-source" => Self::DataSourceDescriptor,
            "html" | "HTML" => Self::WebPage,
            _ if text.lines().take(LINES_READ).any(is_log_line) => Self::Log,
            _ => Self::OtherXml,
        }
    }

    fn of_tree(root: &Node) -> Option<Self> {
        let NodeContent::Map(entries) = &root.content else { return None };
        let has = |key| root.entry(key).is_some();
        let has_map = |key| root.get(key).is_some_and(|node| matches!(node.content, NodeContent::Map(_)));
        // Any file may have a name and a description.
        let telling = || entries.iter().filter(|entry| !is_near(entry, "name") && !is_near(entry, "description"));
        let fitting = telling().filter(|entry| fits_scenario(entry)).count();
        let has_format = root.get("format").is_some_and(|format| format.typed().is_ok_and(|format| format.is_number()));
        let is_mostly_scenario =
            fitting * 2 + usize::from(has_format) > telling().count() || telling().next().is_none();
        if has("apiVersion") && has("kind") {
            Some(Self::KubernetesManifest)
        } else if has("database") && has_map("stores") {
            Some(Self::Backup)
        } else if has("title") && has("entries") {
            Some(Self::Course)
        } else if has_map("scenario") || (has("title") && has("tasks")) {
            Some(Self::Lesson)
        } else if has_map("domain") || has_map("clients") || is_mostly_scenario {
            Some(Self::Scenario)
        } else {
            ["topology", "domainInfo"].into_iter().any(has_map).then_some(Self::WdtModel).or_else(|| {
                let folders = root.get("resources")?.entries("").ok()?;
                folders.iter().any(|folder| folder.key.starts_with(char::is_uppercase)).then_some(Self::WdtModel)
            })
        }
    }

    /// For YAML or JSON with a syntax error: by the keys at its top, where nothing but a list or a map follows them.
    fn of_keys(text: &str) -> Option<Self> {
        let is_json = text.trim_start().starts_with('{');
        let starts = |key: &str| {
            let key = if is_json { format!("\"{key}\":") } else { format!("{key}:") };
            let lines =
                text.lines().map(move |line| if is_json { line.trim_start_matches([' ', '\t', '{']) } else { line });
            lines.filter_map(move |line| Some(line.strip_prefix(&key)?.trim()))
        };
        let opens = |key| starts(key).any(|rest| rest.is_empty() || rest.starts_with(['{', '[', '#']));
        if starts("apiVersion").next().is_some() {
            Some(Self::KubernetesManifest)
        } else if opens("entries") {
            Some(Self::Course)
        } else if opens("scenario") {
            Some(Self::Lesson)
        } else if opens("domain") || opens("clients") {
            Some(Self::Scenario)
        } else {
            ["topology", "domainInfo", "resources"].into_iter().any(opens).then_some(Self::WdtModel)
        }
    }

    fn of_lines(text: &str) -> Option<Self> {
        let lines = || text.lines().take(LINES_READ).map(str::trim).filter(|line| !line.is_empty());
        let begins = |starts: &[&str]| lines().any(|line| starts.iter().any(|start| line.starts_with(start)));
        let code = || lines().filter(|line| !line.starts_with(['#', '!']));
        if begins(WLST_CALLS) {
            Some(Self::WlstScript)
        } else if begins(&["#!/", "@echo ", "@ECHO ", "export "]) {
            Some(Self::ShellScript)
        } else if begins(&["import java", "import jakarta", "public class "]) {
            Some(Self::JavaSource)
        } else if begins(&["-----BEGIN "]) {
            Some(Self::KeyOrCertificate)
        } else if lines().any(is_log_line) {
            Some(Self::Log)
        } else {
            (code().filter(|line| is_assignment(line)).count() * 2 > code().count()).then_some(Self::Properties)
        }
    }
}

/// A key of a scenario, even if mistyped or misplaced.
fn fits_scenario(entry: &MapEntry) -> bool {
    let lists = Kind::ALL.iter().filter(|&&kind| ListOwner::of(kind).is_some()).map(|kind| kind.list_key());
    TOP_LEVEL.iter().copied().chain(lists).any(|key| is_near(entry, key))
}

fn is_near(entry: &MapEntry, key: &str) -> bool {
    strsim::damerau_levenshtein(&entry.key.trim().to_lowercase(), &key.to_lowercase()) <= key.len() / 4
}

fn is_log_line(line: &str) -> bool {
    let is_dated = line.trim_start_matches('[').starts_with(|letter: char| letter.is_ascii_digit());
    let has = |words: &[&str]| words.iter().any(|word| line.contains(word));
    line.starts_with("####<")
        || has(&["> <BEA-", "> <Info> <", "> <Notice> <", "> <Warning> <", "> <Error> <"])
        || (is_dated && has(&["INFO", "WARN", "ERROR", "DEBUG", "SEVERE"]))
}

fn is_assignment(line: &str) -> bool {
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '_' | '-');
    line.split_once('=').is_some_and(|(name, _)| !name.is_empty() && name.trim_end().chars().all(is_in_name))
}
