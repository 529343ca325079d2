//! WDT models and their variables in the ConfigMaps of a Kubernetes manifest. Nothing is taken from any other object.

use super::recognized::{ParsedFile, RecognizedFiles};
use super::wdt;
use crate::document::{MAX_FILE_BYTES, MapEntry, Node, NodeContent, ReadError, TextOrigin, TextPlace};
use crate::scenario::file::FileKind;
use crate::sort::OrderBy;
use crate::weblogic::input::{InputFile, has_extension, model_number};
use crate::weblogic::{FileLocation, InputError};

const MAX_DOCUMENTS: usize = 10_000;
/// YAML, JSON and properties files in the ConfigMaps of one manifest.
const MAX_HELD_FILES: usize = 1000;
/// The parser bounds the aliases of one text. This bounds those of all texts in a manifest.
const MAX_EXPANDED_BYTES: usize = 4 * MAX_FILE_BYTES;
const NODE_BYTES: usize = 8;

const NO_MODEL: &str = "it seems to be a Kubernetes manifest, and no ConfigMap in it holds a WDT model; \
                        if the model is in an image, import the file that the image was built from";
const TEMPLATE: &str = "this manifest is still a template; render it first, as with helm template";

pub(super) fn is_manifest(text: &str) -> bool {
    text.contains("apiVersion") && FileKind::of(text) == FileKind::KubernetesManifest
}

#[derive(Default)]
struct Manifest<'a> {
    lines: Vec<&'a str>,
    models: Vec<Node>,
    variables: Vec<(TextPlace, String)>,
    /// What is not read, and why.
    passed_over: Vec<ReadError>,
    /// The first `weblogic.domainUID` label and the first namespace among the ConfigMaps that hold a model.
    domain: [Option<String>; 2],
    held_files: usize,
    expanded_bytes: usize,
}

impl RecognizedFiles {
    pub(super) fn take_manifest(&mut self, file: &InputFile, text: &str) -> Result<(), ReadError> {
        let mut manifest = Manifest { lines: text.split('\n').collect(), ..Manifest::default() };
        manifest.read()?;
        let Manifest { models, variables, passed_over, .. } = manifest;
        if file.is_named && models.is_empty() && variables.is_empty() && passed_over.is_empty() {
            self.unread.push(InputError::new(&file.path, NO_MODEL));
        }
        self.unread.extend(passed_over.into_iter().map(|error| InputError::of(&file.path, error)));
        let at = |place| FileLocation::file(&file.path).at(place);
        self.variables.extend(variables.into_iter().map(|(place, text)| (at(place), text)));
        let model = |root: Node| ParsedFile { location: at(root.place), root, is_named: file.is_named };
        self.models.extend(models.into_iter().map(model));
        Ok(())
    }
}

impl Manifest<'_> {
    /// Document by document, so that a mistake in one that cannot hold a model stops nothing.
    fn read(&mut self) -> Result<(), ReadError> {
        let is_marker =
            |line: &str| line.strip_prefix("---").is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']));
        let mut bounds: Vec<_> = (0..self.lines.len()).filter(|&at| at == 0 || is_marker(self.lines[at])).collect();
        if let Some(&line) = bounds.get(MAX_DOCUMENTS) {
            let place = TextPlace { line: line + 1, column: 1 };
            return Err(place.error(format!("the manifest has more documents than the limit of {MAX_DOCUMENTS}")));
        }
        bounds.push(self.lines.len());
        for bound in bounds.windows(2) {
            let lines = &self.lines[bound[0]..bound[1]];
            let kind = lines.iter().find_map(|line| line.strip_prefix("kind:"));
            let (text, origin) = (lines.join("\n"), TextOrigin::Shifted { lines: bound[0], columns: 0 });
            if kind.is_some_and(|kind| kind.contains("Secret") || !text.contains("ConfigMap")) {
                continue;
            }
            // A model may also stand on its own between the objects.
            let is_object = kind.is_some() || text.contains("ConfigMap");
            match if is_object { Node::parse_with_long_keys(&text, origin) } else { wdt::parse_within(&text, origin) } {
                Ok(root) if root.entry("kind").is_none() && wdt::is_model(&root) => self.add_model(root)?,
                Ok(root) => {
                    self.weigh(&root)?;
                    self.search(&root)?;
                }
                Err(_) if !may_hold_model(&text) => {}
                Err(error) if text.contains("{{") => {
                    self.passed_over.push(ReadError { message: TEMPLATE.into(), ..error })
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Lists, OpenShift's templates and Verrazzano's components all hold whole objects.
    fn search(&mut self, node: &Node) -> Result<(), ReadError> {
        match (node.get("kind").and_then(Node::text), &node.content) {
            (Some("ConfigMap"), _) => self.config_map(node),
            (Some(kind), _) if kind.contains("Secret") => Ok(()),
            // The API server leaves the kind out of a typed list's items.
            (Some("ConfigMapList"), _) => {
                let items = node.get("items").and_then(|items| items.items("").ok()).unwrap_or_default();
                items.iter().try_for_each(|item| self.config_map(item))
            }
            (_, NodeContent::Map(entries)) => entries.iter().try_for_each(|entry| self.search(&entry.value)),
            (_, NodeContent::List(items)) => items.iter().try_for_each(|item| self.search(item)),
            (_, NodeContent::Null | NodeContent::Plain(_) | NodeContent::Quoted(_)) => Ok(()),
        }
    }

    fn config_map(&mut self, object: &Node) -> Result<(), ReadError> {
        let data = object.get("data").and_then(|data| data.entries("").ok()).unwrap_or_default();
        let is_wanted = |entry: &&MapEntry| has_extension(&entry.key, &["yaml", "yml", "json", "properties"]);
        let mut files: Vec<_> = data.iter().filter(is_wanted).collect();
        files.order_by_key(|entry| (model_number(&entry.key), entry.key.to_string()));
        let (models_before, variables_before) = (self.models.len(), self.variables.len());
        for entry in files {
            self.held_files += 1;
            if self.held_files > MAX_HELD_FILES {
                let cause = format!("the ConfigMaps hold more files than the limit of {MAX_HELD_FILES}");
                return Err(entry.place.error(cause));
            }
            self.held_file(entry)?;
        }
        let paths: [&[&str]; 2] = [&["metadata", "labels", "weblogic.domainUID"], &["metadata", "namespace"]];
        let own = paths.map(|path| path.iter().try_fold(object, |node, key| node.get(key)).and_then(Node::text));
        let differs = |&at: &usize| self.domain[at].as_deref().zip(own[at]).is_some_and(|(first, own)| first != own);
        if let Some(at) = (0..paths.len()).find(differs) {
            if self.models.len() > models_before {
                let what = paths[at][paths[at].len() - 1];
                let cause = format!("this ConfigMap has another {what}; import one domain at a time");
                self.passed_over.push(object.place.error(cause));
            }
            self.models.truncate(models_before);
            self.variables.truncate(variables_before);
        } else if self.models.len() > models_before {
            self.domain.iter_mut().zip(own).for_each(|(first, own)| *first = first.take().or(own.map(str::to_owned)));
        }
        Ok(())
    }

    fn held_file(&mut self, entry: &MapEntry) -> Result<(), ReadError> {
        let Some(text) = entry.value.text() else {
            return match wdt::is_model(&entry.value) {
                true => Err(entry.place.error("a ConfigMap holds a model as text; put | after the colon")),
                false => Ok(()),
            };
        };
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if has_extension(&entry.key, &["properties"]) {
            self.variables.push((entry.place, text));
            return Ok(());
        }
        match wdt::parse_within(&text, self.origin(entry, &text)) {
            Ok(root) if wdt::is_model(&root) => self.add_model(root),
            Ok(root) => self.weigh(&root),
            Err(_) if !may_hold_model(&text) => Ok(()),
            Err(error) if text.contains("{{") => {
                self.passed_over.push(ReadError { message: TEMPLATE.into(), ..error });
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    /// A literal block (`|`) has the lines of its text, each with the same indentation in front.
    fn origin(&self, entry: &MapEntry, text: &str) -> TextOrigin {
        let first = text.split('\n').enumerate().find(|(_, line)| !line.trim().is_empty());
        let indentation = first.and_then(|(at, line)| self.lines.get(entry.place.line + at)?.strip_suffix(line));
        match indentation.filter(|spaces| spaces.bytes().all(|byte| byte == b' ')) {
            Some(spaces) => TextOrigin::Shifted { lines: entry.place.line, columns: spaces.len() },
            None => TextOrigin::At(entry.place),
        }
    }

    fn add_model(&mut self, root: Node) -> Result<(), ReadError> {
        self.weigh(&root)?;
        self.models.push(root);
        Ok(())
    }

    fn weigh(&mut self, node: &Node) -> Result<(), ReadError> {
        self.expanded_bytes += NODE_BYTES + node.text().map_or(0, str::len);
        if self.expanded_bytes > MAX_EXPANDED_BYTES {
            let limit = MAX_EXPANDED_BYTES >> 20;
            return Err(node.place.error(format!("the manifest expands to more than the limit of {limit} MiB")));
        }
        match &node.content {
            NodeContent::Map(entries) => entries.iter().try_for_each(|entry| self.weigh(&entry.value)),
            NodeContent::List(items) => items.iter().try_for_each(|item| self.weigh(item)),
            NodeContent::Null | NodeContent::Plain(_) | NodeContent::Quoted(_) => Ok(()),
        }
    }
}

/// For a text that cannot be parsed. Many other files have `resources`, but none of WDT's folders.
fn may_hold_model(text: &str) -> bool {
    const SIGNS: &[&str] = &[
        "topology:",
        "\"topology\"",
        "domainInfo",
        "JMSServer",
        "SystemResource",
        "SAFAgent",
        "MessagingBridge",
        "FileStore",
    ];
    SIGNS.iter().any(|sign| text.contains(sign))
}
