//! The user's scripts, and the files that they may open. Nothing else is in a script's reach.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::python::parse;
use super::python::syntax::{Place, Statement};
use crate::document::text::{Decoders, Encoding, decode};
use crate::document::{ReadError, TextPlace};
use crate::scenario::file::FileKind;
use crate::weblogic::import::wdt::java_properties;
use crate::weblogic::input::{InputFile, base_name, has_extension};
use crate::weblogic::{FileLocation, Input};

const MAX_SCRIPT_BYTES: usize = 4 << 20;
const PYTHON: &[&str] = &["py", "jy", "wlst"];
/// Only scripts read these.
pub const SETTINGS: &[&str] = &["ini", "cfg", "conf", "csv"];

const SIGNS: &[&str] = &[
    "cmo.",
    "getMBean(",
    "startEdit(",
    "readDomain(",
    "readTemplate(",
    "selectTemplate(",
    "createJMS",
    "loadProperties(",
    "cd('/",
    "cd(\"/",
];

/// Our own export stops at a placeholder, so that it never reaches a real domain. Here it may stay.
const REFUSAL_OF_PLACEHOLDER: &str = "raise ValueError('Write the real value in place of ' + repr(placeholder))";
const START_OF_UNDO_SCRIPT: &str = "# Takes back configure-jms.py";

struct File {
    path: Rc<str>,
    text: Result<Rc<str>, ReadError>,
    is_named: bool,
    is_python: bool,
    statements: OnceCell<Result<Rc<[Statement]>, ReadError>>,
}

pub enum Found {
    One(usize),
    Several,
    Nothing,
}

impl Found {
    pub fn exact(self) -> Option<usize> {
        if let Self::One(file) = self { Some(file) } else { None }
    }
}

/// A value with its file. None where files disagree.
type Property = Option<(usize, Rc<str>)>;

#[derive(Default)]
pub struct Files {
    files: Vec<File>,
    /// Those that may run on their own, in order. The ones that another loads come last, in case it does not.
    pub scripts: Vec<usize>,
    properties: OnceCell<BTreeMap<String, Property>>,
}

impl Files {
    /// Takes out of `given` what no other reader has a use for.
    pub fn take_from(given: &mut Vec<&InputFile>, decoders: &'static dyn Decoders) -> Self {
        let mut files = Self::default();
        given.iter().filter(|file| is_python(file)).for_each(|file| files.add(file, true, decoders));
        files.order_scripts();
        if !files.scripts.is_empty() || given.len() > 1 {
            given.retain(|file| !is_python(file));
        }
        let texts = files.files.iter().flat_map(|file| &file.text);
        let mentioned: BTreeSet<_> =
            texts.flat_map(|text| words(text)).filter(|word| word.contains('.')).map(str::to_lowercase).collect();
        given.retain(|file| {
            let is_mentioned = mentioned.contains(&file.name().to_lowercase());
            let is_settings = has_extension(&file.path, SETTINGS);
            let is_properties = has_extension(&file.path, &["properties"]);
            if files.scripts.is_empty() || !(is_mentioned || is_settings || is_properties) {
                return file.is_named || !is_settings;
            }
            files.add(file, false, decoders);
            !is_settings && Input::wants_file(file.name()) && decode(&file.bytes).is_ok()
        });
        files
    }

    /// Jython and Java take any byte, so text that is not UTF-8 is read as Latin-1.
    fn add(&mut self, file: &InputFile, is_python: bool, decoders: &'static dyn Decoders) {
        let text = if is_python && file.bytes.len() > MAX_SCRIPT_BYTES {
            Err(too_large())
        } else {
            decode(&file.bytes)
                .or_else(|_| Encoding::Legacy { name: "windows-1252".to_owned(), decoders }.read(&file.bytes))
        };
        let text = text.map(|text| text.replace("\r\n", "\n").replace('\r', "\n").into());
        self.files.push(File {
            path: file.path.as_str().into(),
            text,
            is_named: file.is_named,
            is_python,
            statements: OnceCell::new(),
        });
    }

    fn order_scripts(&mut self) {
        let stem = |file: &File| base_name(&file.path).split('.').next().unwrap_or_default().to_lowercase();
        let loads: Vec<_> =
            self.files.iter().map(|file| file.text.as_deref().map(loaded_stems).unwrap_or_default()).collect();
        let is_wlst = |file: &File| file.text.as_deref().map_or(file.is_named, uses_wlst);
        let wlst: BTreeSet<_> = self.files.iter().filter(|file| is_wlst(file)).map(stem).collect();
        let loaded: BTreeSet<_> = loads
            .iter()
            .zip(&self.files)
            .flat_map(|(stems, file)| {
                let own = stem(file);
                stems.iter().filter(move |other| **other != own)
            })
            .collect();
        let runs = |&index: &usize| {
            let file = &self.files[index];
            let is_undo =
                !file.is_named && file.text.as_deref().is_ok_and(|text| text.starts_with(START_OF_UNDO_SCRIPT));
            !is_undo && (is_wlst(file) || loads[index].iter().any(|stem| wlst.contains(stem)))
        };
        let (later, first): (Vec<_>, _) =
            (0..self.files.len()).filter(runs).partition(|&index| loaded.contains(&stem(&self.files[index])));
        self.scripts = [first, later].concat();
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    pub fn path(&self, file: usize) -> &str {
        &self.files[file].path
    }

    pub fn location(&self, file: usize) -> FileLocation {
        FileLocation { file: self.files[file].path.clone(), place: None }
    }

    pub fn is_named(&self, file: usize) -> bool {
        self.files[file].is_named
    }

    pub fn is_python(&self, file: usize) -> bool {
        self.files[file].is_python
    }

    pub fn text(&self, file: usize) -> Result<Rc<str>, ReadError> {
        self.files[file].text.clone()
    }

    pub fn statements(&self, file: usize) -> Result<Rc<[Statement]>, ReadError> {
        let parsed = || {
            let text = self.text(file)?;
            if text.len() > MAX_SCRIPT_BYTES {
                return Err(too_large());
            }
            parse(&text.replace(REFUSAL_OF_PLACEHOLDER, "return placeholder"), Place::start_of(file)).map(Rc::from)
        };
        self.files[file].statements.get_or_init(parsed).clone()
    }

    /// Older releases call the script `main`. A script runs under the name that it asks for.
    pub fn main_name(&self, file: usize) -> &'static str {
        let is_old =
            |text: Rc<str>| !text.contains("__main__") && (text.contains("'main'") || text.contains("\"main\""));
        if self.text(file).is_ok_and(is_old) { "main" } else { "__main__" }
    }

    /// By its name, as its folder on the user's machine is unknown. Namesakes go by the end of the path, and then by
    /// how near they lie to the script.
    pub fn find(&self, path: &str, from: Option<usize>) -> Found {
        let (near, mut best, mut found) = (from.map_or("", |from| self.path(from)), (0, 0), Found::Nothing);
        for (index, file) in self.files.iter().enumerate().filter(|&(index, _)| Some(index) != from) {
            let ends = file.path.rsplit('/').zip(path.rsplit(['/', '\\']));
            let end = ends.take_while(|(one, other)| one.eq_ignore_ascii_case(other)).count();
            let start = || file.path.split('/').zip(near.split('/')).take_while(|(one, other)| one == other).count();
            if end > 0 && (end, start()) >= best {
                found = if (end, start()) == best { Found::Several } else { Found::One(index) };
                best = (end, start());
            }
        }
        found
    }

    /// For a name with placeholders in it.
    pub fn only_one_like(&self, name: &str, extensions: &[&str], from: Option<usize>) -> Option<usize> {
        let (start, end) = (name.split(['$', '@']).next()?, name.rsplit(['}', '@']).next()?);
        let mut fitting = (0..self.count()).filter(|&file| {
            let own = base_name(self.path(file));
            Some(file) != from && has_extension(own, extensions) && own.starts_with(start) && own.ends_with(end)
        });
        fitting.next().filter(|_| fitting.next().is_none())
    }

    /// Unless two properties files disagree about it.
    pub fn property(&self, name: &str) -> Property {
        let all = self.properties.get_or_init(|| {
            let mut all = BTreeMap::<_, Property>::new();
            for (index, file) in
                self.files.iter().enumerate().filter(|(_, file)| has_extension(&file.path, &["properties"]))
            {
                for (_, name, value) in file.text.iter().flat_map(|text| java_properties(text)) {
                    let known = all.entry(name).or_insert_with(|| Some((index, value.as_str().into())));
                    *known = known
                        .take()
                        .filter(|(own, old)| *own == index || **old == *value)
                        .map(|(own, _)| (own, value.into()));
                }
            }
            all
        });
        all.get(name).cloned().flatten()
    }
}

fn too_large() -> ReadError {
    TextPlace::START.error(format!("the script is larger than the limit of {} MiB", MAX_SCRIPT_BYTES >> 20))
}

/// By its name, or by its text if it was pasted or has a name that tells nothing.
fn is_python(file: &InputFile) -> bool {
    if has_extension(&file.path, PYTHON) || !file.is_named || Input::wants_file(file.name()) {
        return has_extension(&file.path, PYTHON);
    }
    let text = String::from_utf8_lossy(&file.bytes);
    let may_be = |kind| {
        matches!(kind, FileKind::WlstScript | FileKind::Properties | FileKind::PlainText | FileKind::UnclearYaml)
    };
    !has_extension(&file.path, &["sh", "cmd", "bat", "log", "out"]) && uses_wlst(&text) && may_be(FileKind::of(&text))
}

fn code(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_start).filter(|line| !line.starts_with('#'))
}

fn uses_wlst(text: &str) -> bool {
    code(text).any(|line| {
        line.starts_with("connect(") || line.starts_with("cd(") || SIGNS.iter().any(|sign| line.contains(sign))
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '.' | '_' | '-'))
}

/// The names, without `.py`, of the files that it seems to import or to run.
fn loaded_stems(text: &str) -> BTreeSet<String> {
    let imports = code(text).filter(|line| line.starts_with("import ") || line.starts_with("from "));
    let modules = imports.flat_map(words).flat_map(|path| path.split('.'));
    let runs_files = text.contains("execfile");
    let files = code(text).filter(|_| runs_files).flat_map(words).filter(|word| word.ends_with(".py"));
    modules.chain(files.filter_map(|name| name.split('.').next())).map(str::to_lowercase).collect()
}
