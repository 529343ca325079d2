//! The state of one run of a script, with its limits and its notes. It reaches nothing but the tree and the files.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexSet;
use strum::IntoEnumIterator;

use super::beans::PartialListing;
use super::builtins::Builtin;
use super::calls::Function;
use super::commands::{Session, WlstCommand};
use super::doubt::{Doubt, Reach};
use super::files::Files;
use super::heap::{Heap, Key};
use super::python::syntax::{Name, Place, Statement};
use super::tree::{BeanId, Tree};
use super::value::{Origin, Unknown, Value};
use crate::document::{ReadError, TextPlace};
use crate::weblogic::ImportNoteKind;

/// For all scripts of an import together. A step is a statement, an operand, or a short stretch of a text or a list.
pub const MAX_STEPS: usize = 5_000_000;
const MAX_BYTES: usize = 128 << 20;
/// Of calls, blocks and expressions within each other. WebAssembly's stack has 1 MiB.
const MAX_DEPTH: usize = 150;
const MAX_NOTES: usize = 1000;

pub type Outcome<T = Value> = Result<T, Stop>;

/// Why evaluation does not go on to the next thing.
pub enum Stop {
    Raised(Value),
    Exit,
    /// An operation needs this value. The expression around it becomes unknown.
    Needs(Rc<Unknown>),
    /// A limit or a syntax error, which no script can catch.
    Refused(Box<(Place, String)>),
}

impl Stop {
    pub fn unreadable(file: Option<usize>, ReadError { line, column, message }: ReadError) -> Self {
        Self::Refused((Place { file, text: TextPlace { line, column } }, message).into())
    }
}

pub enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

/// The names in reach.
pub struct Frame {
    pub locals: usize,
    /// The scopes around it, innermost first. The last holds the globals.
    pub outer: Rc<[usize]>,
    pub is_function: bool,
    pub declared_global: BTreeSet<Name>,
    /// Whether anything may use the locals after the call.
    pub is_captured: bool,
}

impl Frame {
    pub fn new(locals: usize, outer: Rc<[usize]>, is_function: bool) -> Self {
        Self { locals, outer, is_function, declared_global: BTreeSet::new(), is_captured: false }
    }

    pub fn globals(&self) -> usize {
        self.outer[self.outer.len() - 1]
    }
}

pub struct Interpreter<'a> {
    pub heap: Heap,
    pub tree: &'a mut Tree,
    pub files: &'a Files,
    pub functions: Vec<Function>,
    pub frame: Frame,
    /// The scopes of the library and of the script, and the modules by their files.
    pub library: usize,
    pub main: usize,
    pub modules: usize,
    /// Of the user's statement that is being followed.
    pub place: Place,
    pub session: Session,
    pub doubt: Option<Doubt>,
    /// The latest exception, with where it arose.
    pub exception: Option<(Value, Place)>,
    /// The number of changes when it was caught.
    pub caught_at: Option<usize>,
    pub open_tries: usize,
    /// To what we model, counting those that could not be followed.
    pub changes: usize,
    pub has_created: bool,
    /// Whether it has destroyed a bean that a script created.
    pub has_undone_creation: bool,
    /// Where and how an error that it does not catch ends it.
    pub failure: Option<(Place, String)>,
    pub notes: Vec<(ImportNoteKind, Place, String)>,
    noted: IndexSet<(Option<usize>, usize, String)>,
    /// Beans that no file declares: those taken to exist, and those that the script found absent.
    pub present: BTreeSet<BeanId>,
    pub absent: IndexSet<BeanId>,
    /// By their lists.
    pub partial_listings: BTreeMap<usize, PartialListing>,
    pub opened: BTreeSet<usize>,
    pub steps: usize,
    /// How many unknown values it has made.
    pub unknowns: usize,
    depth: usize,
    /// By the operation that gave them, so that the same operation gives the same placeholder.
    derived: BTreeMap<String, Rc<Unknown>>,
    placeholders_by_line: BTreeMap<usize, usize>,
}

impl<'a> Interpreter<'a> {
    pub fn new(tree: &'a mut Tree, files: &'a Files, script: usize, steps: usize) -> Self {
        let mut heap = Heap::default();
        let [library, main, modules] = [(); 3].map(|()| heap.new_dict());
        Self {
            session: Session::new(tree.mark()),
            heap,
            tree,
            files,
            functions: Vec::new(),
            frame: Frame::new(library, [library].into(), false),
            library,
            main,
            modules,
            place: Place::start_of(script),
            doubt: None,
            exception: None,
            caught_at: None,
            open_tries: 0,
            changes: 0,
            has_created: false,
            has_undone_creation: false,
            failure: None,
            notes: Vec::new(),
            noted: IndexSet::new(),
            present: BTreeSet::new(),
            absent: IndexSet::new(),
            partial_listings: BTreeMap::new(),
            opened: BTreeSet::new(),
            steps,
            unknowns: 0,
            depth: 0,
            derived: BTreeMap::new(),
            placeholders_by_line: BTreeMap::new(),
        }
    }

    /// Says whether the script came to its end without an error.
    pub fn run(&mut self, library: &[Statement], script: usize) -> Result<bool, (Place, String)> {
        match self.follow(library, script) {
            Err(Stop::Refused(refusal)) => return Err(*refusal),
            Err(Stop::Raised(_)) => {
                self.failure = self.exception_in_words("The script stops here with", "The rest is not followed.")
            }
            Ok(_) | Err(Stop::Exit | Stop::Needs(_)) if self.caught_at == Some(self.changes) => {
                let caught =
                    self.exception_in_words("The script meets", "It catches that, and changes nothing afterwards.");
                caught.into_iter().for_each(|(place, text)| self.note_at(ImportNoteKind::Problem, place, text));
            }
            Ok(_) | Err(Stop::Exit | Stop::Needs(_)) => {
                self.end_session();
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn follow(&mut self, library: &[Statement], script: usize) -> Outcome<Flow> {
        let builtins = Builtin::iter().map(|builtin| (builtin.into(), Value::Builtin(builtin)));
        let commands = WlstCommand::iter().map(|command| (command.into(), Value::Command(command)));
        let constants = [("None", Value::None), ("True", Value::Bool(true)), ("False", Value::Bool(false))];
        for (name, value) in builtins.chain(commands).chain(constants) {
            self.heap.bind(self.library, &<Name as From<&str>>::from(name), value);
        }
        self.go_to_root();
        self.block(library)?;
        self.heap.bind(self.main, &"__name__".into(), self.files.main_name(script).into());
        self.frame = Frame::new(self.main, [self.main].into(), false);
        let statements = self.statements_of(script)?;
        let result = self.block(&statements);
        self.close(Reach::Function, result)
    }

    pub fn statements_of(&mut self, file: usize) -> Outcome<Rc<[Statement]>> {
        self.files.statements(file).map_err(|error| Stop::unreadable(Some(file), error))
    }

    pub fn refusal(&self, cause: String) -> Stop {
        Stop::Refused((self.place, cause).into())
    }

    pub fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS {
            return Err(self.refusal(format!("the scripts take more than the limit of {MAX_STEPS} steps")));
        }
        self.has_room(0)
    }

    /// For going through a text, or moving the items of a list.
    pub fn scan(&mut self, length: usize) -> Outcome<()> {
        self.spend(length / 64)
    }

    /// To ask before making something large.
    pub fn has_room(&self, bytes: usize) -> Outcome<()> {
        if self.heap.bytes.saturating_add(self.tree.bytes).saturating_add(bytes) <= MAX_BYTES {
            return Ok(());
        }
        Err(self.refusal(format!("the scripts make more than the limit of {} MiB of values", MAX_BYTES >> 20)))
    }

    /// Every recursion passes through here, and `leave` follows whatever the outcome.
    pub fn enter(&mut self) -> Outcome<()> {
        if self.depth == MAX_DEPTH {
            return Err(self.refusal(format!("calls and values are nested deeper than the limit of {MAX_DEPTH}")));
        }
        self.spend(1)?;
        self.depth += 1;
        Ok(())
    }

    pub fn leave<T>(&mut self, result: T) -> T {
        self.depth -= 1;
        result
    }

    pub fn text(&mut self, text: &str) -> Value {
        self.heap.bytes += text.len() + 16;
        text.into()
    }

    pub fn list(&mut self, items: Vec<Value>) -> Value {
        Value::List(self.heap.new_list(items))
    }

    pub fn tuple(&mut self, items: Vec<Value>) -> Value {
        Value::Tuple(self.heap.new_list(items))
    }

    pub fn note(&mut self, kind: ImportNoteKind, text: String) {
        self.note_at(kind, self.place, text);
    }

    /// Once, however often a loop comes by.
    pub fn note_at(&mut self, kind: ImportNoteKind, place: Place, text: String) {
        if self.notes.len() <= MAX_NOTES && self.noted.insert((place.file, place.text.line, text.clone())) {
            self.notes.push((kind, place, text));
        }
    }

    pub fn keep_notes(&mut self, count: usize) {
        self.notes.truncate(count);
        self.noted.truncate(count);
    }

    /// For something that may have changed the domain.
    pub fn not_followed(&mut self, unknown: &Unknown) {
        self.changes += 1;
        self.note(ImportNoteKind::Problem, format!("This is not followed: it depends on {}.", unknown.cause()));
    }

    /// A script's own message may hold anything, so only ours are shown.
    fn exception_in_words(&self, start: &str, end: &str) -> Option<(Place, String)> {
        let (exception, place) = self.exception.clone()?;
        let text = |name| match &exception {
            Value::Object(object) => self.member(*object, name).and_then(|value| value.spelled().cloned()),
            _ => None,
        };
        let what = match (text("__name__"), text("_reason")) {
            (_, Some(reason)) => format!("an error: {reason}"),
            (Some(class), None) => format!("an error that it raises, {}", short(&class)),
            (None, None) => "an error that it raises".to_owned(),
        };
        Some((place, format!("{start} {what}. {end}")))
    }

    /// An exception of a class of the library. The reason is shown, so it quotes no value.
    pub fn error(&mut self, class: &str, reason: &str) -> Stop {
        let (object, reason) = (self.heap.new_dict(), self.text(reason));
        let class = self.heap.named(self.library, class).cloned().unwrap_or(Value::None);
        let arguments = self.tuple(vec![reason.clone()]);
        for (name, value) in [("__class__", class), ("_reason", reason), ("args", arguments)] {
            self.heap.bind(object, &name.into(), value);
        }
        self.exception = Some((Value::Object(object), self.place));
        Stop::Raised(Value::Object(object))
    }

    /// Unless the value is unknown, it is of a type that the operation cannot take.
    pub fn mismatch(&mut self, value: &Value, wanted: &str) -> Stop {
        match value {
            Value::Unknown(unknown) => Stop::Needs(unknown.clone()),
            Value::None => self.error("TypeError", &format!("{wanted} is needed, but the value is None")),
            _ => self.error("TypeError", &format!("{wanted} is needed, but the value is of another type")),
        }
    }

    /// A new unknown value, whose placeholder is named after the line.
    pub fn fresh(&mut self, causes: &[Rc<str>], origin: Origin) -> Rc<Unknown> {
        let line = self.place.text.line;
        let count = self.placeholders_by_line.entry(line).or_default();
        *count += 1;
        self.unknowns += 1;
        let text = if *count == 1 { format!("${{line{line}}}") } else { format!("${{line{line}-{count}}}") };
        self.heap.bytes += 256;
        Rc::new(Unknown { text: text.into(), causes: causes.to_vec(), origin })
    }

    pub fn unknown(&mut self, cause: &str, origin: Origin) -> Value {
        Value::Unknown(self.fresh(&[cause.into()], origin))
    }

    /// Something that follows from `from`, in a way that is not told.
    pub fn after(&mut self, from: &Unknown) -> Value {
        let origin = if from.origin == Origin::Library { Origin::Library } else { Origin::Data };
        Value::Unknown(self.fresh(&from.causes, origin))
    }

    /// What an operation makes of `from`.
    pub fn derive(&mut self, from: &Unknown, operation: &str, operands: &[Value], origin: Origin) -> Value {
        let mut key = format!("{}\0{operation}", from.text);
        for operand in operands {
            match (operand.spelled(), operand.whole()) {
                (Some(text), _) if key.len() + text.len() < 1000 => key.extend(["\0", text]),
                (_, Some(number)) => key += &format!("\0{number}"),
                _ => return Value::Unknown(self.fresh(&from.causes, origin)),
            }
        }
        self.heap.bytes += key.len();
        if let Some(known) = self.derived.get(&key) {
            return Value::Unknown(known.clone());
        }
        let unknown = self.fresh(&from.causes, origin);
        self.derived.insert(key, unknown.clone());
        Value::Unknown(unknown)
    }

    pub fn is_in_library(&self) -> bool {
        self.frame.globals() == self.library
    }

    pub fn lookup(&mut self, name: &Name) -> Outcome {
        self.scan(name.len() + 16 * self.frame.outer.len())?;
        let key = Key::Text(name.clone());
        let own = (!self.frame.declared_global.contains(name)).then_some(&self.frame.locals);
        let library = [self.library];
        if let Some(value) =
            own.into_iter().chain(&*self.frame.outer).chain(&library).find_map(|&scope| self.heap.get(scope, &key))
        {
            return Ok(value.clone());
        }
        // WLST comes with many of Java's classes imported.
        let is_class = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase) && !name.contains('_');
        let (text, cause) = (format!("@@PROP:{name}@@"), format!("the name {}, which no file defines", short(name)));
        let given = self.given(name);
        let origin = if is_class { Origin::Library } else { Origin::Name };
        self.heap.bytes += text.len() + 256;
        Ok(given.unwrap_or_else(|| Value::Unknown(Unknown::new(&text, &cause, origin))))
    }

    pub fn bind(&mut self, name: &Name, value: Value) {
        let scope = if self.frame.declared_global.contains(name) { self.frame.globals() } else { self.frame.locals };
        self.heap.bind(scope, name, value);
    }
}

/// A name, short enough for a note.
pub fn short(name: &str) -> &str {
    name.char_indices().nth(60).map_or(name, |(end, _)| &name[..end])
}
