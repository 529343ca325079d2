//! What a script takes from other files: modules, scripts, properties and text. Only the user's files are in reach.

use std::rc::Rc;

use super::doubt::Reach;
use super::files::{Found, SETTINGS};
use super::heap::Key;
use super::interpreter::{Frame, Interpreter, Outcome, Stop, short};
use super::python::syntax::{Expr, Name, Place, Statement};
use super::python::{parse, parse_expression};
use super::secrets::concealed;
use super::value::{Origin, Unknown, Value};
use crate::weblogic::ImportNoteKind;
use crate::weblogic::import::wdt::java_properties;
use crate::weblogic::input::{base_name, has_extension};

/// Modules and packages that come with Jython or WebLogic, and that `library.py` does not have.
#[rustfmt::skip]
const STANDARD: &[&str] = &[
    "__future__", "argparse", "array", "base64", "cStringIO", "calendar", "codecs", "collections", "com", "commands",
    "datetime", "errno", "exceptions", "fileinput", "fnmatch", "getopt", "getpass", "glob", "inspect", "io",
    "itertools", "java", "javax", "json", "logging", "math", "operator", "optparse", "oracle", "org", "platform",
    "pprint", "random", "shutil", "signal", "socket", "stat", "StringIO", "subprocess", "tempfile", "thread",
    "threading", "time", "traceback", "urllib", "urllib2", "weblogic", "xml", "zipfile",
];
/// These hold WLST's own commands.
const WLST_MODULES: &[&str] = &["wlstModule", "wl", "wlst", "__builtin__"];
/// A file's name is shown only if it has one of these, since a script may open anything.
const SHOWN_EXTENSIONS: &[&str] = &["properties", "py", "ini", "cfg", "conf", "csv", "txt", "json", "xml"];

impl Interpreter<'_> {
    fn module(&mut self, path: &[Name]) -> Outcome {
        let (top, dotted) = (&path[0], path.join("."));
        self.spend(dotted.len() / 8 + path.len())?;
        if WLST_MODULES.contains(&&**top) {
            return Ok(Value::Module(self.library));
        } else if let Some(module) = self.heap.named(self.library, &format!("_module_{top}")).cloned() {
            return path[1..].iter().try_fold(module, |module, name| self.attribute(&module, name));
        } else if STANDARD.contains(&&**top) {
            let cause = format!("the module {top}, which is not evaluated");
            let package = Value::Unknown(Unknown::new(&format!("${{{top}}}"), &cause, Origin::Library));
            return path[1..].iter().try_fold(package, |package, name| self.attribute(&package, name));
        }
        let Some(file) = self.module_file(path)? else {
            let cause = format!("the module {}, which is not among the files", short(&dotted));
            return Ok(Value::Unknown(Unknown::new(&format!("${{{}}}", short(&dotted)), &cause, Origin::Code)));
        };
        let key = Key::Int(file as i64);
        if let Some(module @ Value::Module(_)) = self.heap.get(self.modules, &key) {
            return Ok(module.clone());
        }
        let scope = self.heap.new_dict();
        self.heap.put(self.modules, key, Some((Value::None, Value::Module(scope))));
        self.heap.bind(scope, &"__name__".into(), dotted.as_str().into());
        self.opened.insert(file);
        let statements = self.statements_of(file)?;
        self.run_in(Some(scope), &statements).map(|()| Value::Module(scope))
    }

    fn module_file(&mut self, path: &[Name]) -> Outcome<Option<usize>> {
        self.scan(self.files.count() * 8)?;
        Ok(self.files.find(&(path.join("/") + ".py"), self.place.file).exact())
    }

    pub fn import(&mut self, path: &[Name], alias: Option<&Name>) -> Outcome<()> {
        let mut module = self.module(path)?;
        if alias.is_none() && path.len() > 1 && matches!(module, Value::Module(_)) {
            // A folder of the user's, as a package.
            for (index, name) in path.iter().enumerate().skip(1).rev() {
                let package = match self.heap.named(self.frame.locals, &path[0]) {
                    Some(&Value::Module(package)) if index == 1 => package,
                    _ => self.heap.new_dict(),
                };
                self.heap.bind(package, name, module);
                module = Value::Module(package);
            }
        } else if alias.is_none() && path.len() > 1 {
            module = self.module(&path[..1])?;
        }
        self.bind(alias.unwrap_or(&path[0]), module);
        Ok(())
    }

    pub fn import_from(&mut self, path: &[Name], names: &[(Name, Name)]) -> Outcome<()> {
        let module = self.module(path)?;
        for (name, alias) in names {
            let inner = [path, std::slice::from_ref(name)].concat();
            let is_module = module.unknown().is_some_and(|module| module.origin == Origin::Code);
            let value = if is_module && self.module_file(&inner)?.is_some() {
                self.module(&inner)?
            } else {
                self.attribute(&module, name)?
            };
            self.bind(alias, value);
        }
        match module {
            Value::Module(scope) | Value::Class(scope) if names.is_empty() && scope != self.library => {
                for (name, value) in self.heap.entries(scope).cloned().collect::<Vec<_>>() {
                    self.spend(1)?;
                    name.spelled()
                        .filter(|name| !name.starts_with('_'))
                        .into_iter()
                        .for_each(|name| self.bind(name, value.clone()));
                }
            }
            Value::Unknown(module) if names.is_empty() && module.origin == Origin::Code => self.not_followed(&module),
            _ => {}
        }
        Ok(())
    }

    /// In a scope of their own, or else in the caller's.
    fn run_in(&mut self, scope: Option<usize>, statements: &[Statement]) -> Outcome<()> {
        let frame = scope.map(|scope| std::mem::replace(&mut self.frame, Frame::new(scope, [scope].into(), false)));
        let (outer, place) = (self.doubt.take(), self.place);
        let result = self.block(statements);
        let result = self.close(Reach::Function, result);
        (self.doubt, self.place) = (outer, place);
        if let Some(frame) = frame {
            self.frame = frame;
        }
        result.map(drop)
    }

    pub fn exec(&mut self, code: &Expr, scope: Option<&Expr>) -> Outcome<()> {
        let scope = scope.map(|scope| self.evaluate(scope)).transpose()?;
        // Text that stands in the script has its own lines.
        let start = if matches!(code, Expr::Constant(_)) { self.place } else { Place::LIBRARY };
        let code = self.evaluate(code)?;
        let statements = parse(&self.source(&code)?, start).map_err(|_| self.invalid_code())?;
        self.run_in(scope.as_ref().and_then(as_scope), &statements)
    }

    pub fn eval(&mut self, code: &Value) -> Outcome {
        let code = self.source(code).inspect_err(|stop| {
            if let Stop::Needs(unknown) = stop
                && unknown.text.contains('(')
            {
                self.not_followed(unknown);
            }
        })?;
        let expression = parse_expression(&code).map_err(|_| self.invalid_code())?;
        self.evaluate(&expression)
    }

    /// Its functions keep their syntax, so it counts as memory.
    fn source(&mut self, code: &Value) -> Outcome<Rc<str>> {
        let code = self.known_text(code)?;
        self.heap.bytes = self.heap.bytes.saturating_add(code.len().saturating_mul(16));
        self.spend(code.len() / 4).map(|()| code)
    }

    fn invalid_code(&mut self) -> Stop {
        self.error("SyntaxError", "the text to run is not valid Python 2")
    }

    pub fn exec_file(&mut self, path: &Value, scope: &Value) -> Outcome {
        match self.open(path, &["py"]) {
            Ok(file) => {
                let statements = self.statements_of(file)?;
                self.run_in(as_scope(scope), &statements)?;
            }
            Err(Stop::Needs(unknown)) => self.not_followed(&unknown),
            Err(stop) => return Err(stop),
        }
        Ok(Value::None)
    }

    fn find(&mut self, path: &Value) -> Outcome<Found> {
        let spelled = path.spelled().ok_or_else(|| self.mismatch(path, "the name of a file"))?;
        self.scan(self.files.count() * 8 + spelled.len())?;
        Ok(self.files.find(spelled, self.place.file))
    }

    /// A name that is unknown means the one file with these extensions that fits what is known of it.
    fn open(&mut self, path: &Value, extensions: &[&str]) -> Outcome<usize> {
        let name = path.spelled().map_or("", |path| base_name(path));
        let file = match (self.find(path)?, path.unknown()) {
            (Found::One(file), _) => file,
            (Found::Several, _) => return Err(self.missing(name, "of which there are several")),
            (Found::Nothing, Some(unknown)) if crate::domain::is_placeholder(name) => {
                let only = self.files.only_one_like(name, extensions, self.place.file);
                let file = only.ok_or_else(|| Stop::Needs(unknown.clone()))?;
                let name = base_name(self.files.path(file));
                self.note(
                    ImportNoteKind::Assumed,
                    format!("The file that is opened here is {name}, as no other fits."),
                );
                file
            }
            (Found::Nothing, _) => return Err(self.missing(name, "which is not among the files")),
        };
        self.opened.insert(file);
        Ok(file)
    }

    fn missing(&mut self, name: &str, why: &str) -> Stop {
        let file = if has_extension(name, SHOWN_EXTENSIONS) { short(name) } else { "a file" };
        Stop::Needs(self.fresh(&[format!("{file}, {why}").into()], Origin::Data))
    }

    pub fn has_file(&mut self, path: &Value) -> Outcome {
        match self.find(path)? {
            Found::One(_) => Ok(Value::Bool(true)),
            Found::Several | Found::Nothing => Ok(self.unknown("whether a file exists", Origin::Library)),
        }
    }

    fn content(&mut self, path: &Value, extensions: &[&str]) -> Outcome<Rc<str>> {
        let file = self.open(path, extensions)?;
        let text = self.files.text(file).map_err(|error| Stop::unreadable(Some(file), error))?;
        self.scan(text.len()).map(|()| text)
    }

    pub fn read(&mut self, path: &Value) -> Outcome {
        self.content(path, SETTINGS).map(Value::Text)
    }

    pub fn properties(&mut self, path: &Value) -> Outcome {
        let (text, dict) = (self.content(path, &["properties"])?, self.heap.new_dict());
        self.heap.bytes += text.len();
        self.spend(text.len() / 16)?;
        for (_, name, value) in java_properties(&text) {
            self.heap.bind(dict, &name.as_str().into(), concealed(&name, value.as_str().into()));
        }
        Ok(Value::Dict(dict))
    }

    /// What the user's properties files say of a name that the script expects from outside.
    pub fn given(&mut self, name: &str) -> Option<Value> {
        let (file, value) = self.files.property(name)?;
        let text = "It gives values that a script expects from outside, as -loadProperties does.";
        self.note_at(ImportNoteKind::Assumed, Place::start_of(file), text.to_owned());
        self.opened.insert(file);
        Some(concealed(name, Value::Text(value)))
    }
}

fn as_scope(value: &Value) -> Option<usize> {
    if let Value::Dict(dict) = value { Some(*dict) } else { None }
}
