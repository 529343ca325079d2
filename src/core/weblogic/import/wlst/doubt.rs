//! Code that may or may not run. It is tried and taken back: what it would have assigned becomes unknown, and what it
//! would have done to the domain is listed.

use std::rc::Rc;

use super::commands::Session;
use super::heap::{HeapMark, Touched};
use super::interpreter::{Flow, Interpreter, Outcome, Stop};
use super::python::syntax::Place;
use super::value::{Origin, Unknown, Value};
use crate::weblogic::ImportNoteKind;

/// How much code a `continue`, a `break` or a `return` passes over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Turn,
    Loop,
    Function,
}

impl Reach {
    fn of(flow: &Flow) -> Option<Self> {
        match flow {
            Flow::Next => None,
            Flow::Continue => Some(Self::Turn),
            Flow::Break => Some(Self::Loop),
            Flow::Return(_) => Some(Self::Function),
        }
    }
}

struct Mark {
    heap: HeapMark,
    tree: usize,
    session: Session,
    changes: usize,
    caught_at: Option<usize>,
    notes: usize,
}

/// The code from here to the end of `reach` is on trial, since a branch before it may have left.
pub struct Doubt {
    reach: Reach,
    pub unknown: Rc<Unknown>,
    place: Place,
    mark: Mark,
}

/// What tried code would have done.
struct Effects {
    touched: Vec<Touched>,
    changes_domain: bool,
    leaves: Option<Reach>,
    /// It ends the script or raises an error.
    gives_up: bool,
}

type Code<'c, 'a> = &'c dyn Fn(&mut Interpreter<'a>) -> Outcome<Flow>;

impl<'a> Interpreter<'a> {
    fn mark(&mut self) -> Mark {
        Mark {
            heap: self.heap.begin_trial(),
            tree: self.tree.mark(),
            session: self.session.clone(),
            changes: self.changes,
            caught_at: self.caught_at,
            notes: self.notes.len(),
        }
    }

    fn take_back(&mut self, mark: Mark) -> Effects {
        let changes_domain = std::mem::replace(&mut self.changes, mark.changes) > mark.changes;
        self.tree.take_back(mark.tree);
        self.keep_notes(mark.notes);
        (self.session, self.caught_at) = (mark.session, mark.caught_at);
        Effects { touched: self.heap.take_back(mark.heap), changes_domain, leaves: None, gives_up: false }
    }

    fn try_out(&mut self, code: Code<'_, 'a>) -> Outcome<Effects> {
        self.enter()?;
        let (outer, mark, place) = (self.doubt.take(), self.mark(), self.place);
        let result = code(self);
        let inner = std::mem::replace(&mut self.doubt, outer).map(|doubt| doubt.reach);
        let effects = self.take_back(mark);
        self.place = place;
        match self.leave(result) {
            Ok(flow) => Ok(Effects { leaves: inner.max(Reach::of(&flow)), ..effects }),
            Err(refusal @ Stop::Refused(_)) => Err(refusal),
            Err(_) if effects.changes_domain => Ok(Effects { leaves: Some(Reach::Function), ..effects }),
            Err(_) => Ok(Effects { leaves: inner, gives_up: inner.is_none(), ..effects }),
        }
    }

    fn leave_out(&mut self, effects: Effects, unknown: &Rc<Unknown>, place: Place) {
        if effects.changes_domain {
            self.changes += 1;
            let text = format!("What depends on this is left out, since it needs {}.", unknown.cause());
            self.note_at(ImportNoteKind::Problem, place, text);
        }
        for touched in effects.touched {
            let blurred = self.fresh(&unknown.causes, Origin::Data);
            match touched {
                Touched::List(list) => self.heap.doubt_list(list, blurred),
                Touched::Entry { dict, key, spelled, may_be_absent } => {
                    if may_be_absent {
                        self.heap.doubt_dict(dict, blurred.clone());
                    }
                    if self.heap.get(dict, &key).and_then(Value::unknown).is_none() {
                        self.heap.put(dict, key, Some((spelled, Value::Unknown(blurred))));
                    }
                }
            }
        }
    }

    /// One of two pieces of code runs. If one only gives up, as a check of the arguments does, it is the other.
    pub fn either(&mut self, unknown: &Rc<Unknown>, first: Code<'_, 'a>, second: Code<'_, 'a>) -> Outcome<Flow> {
        let one = self.try_out(first)?;
        if one.gives_up {
            return self.get_past(unknown, second);
        }
        let other = self.try_out(second)?;
        if other.gives_up {
            return self.get_past(unknown, first);
        }
        let leaves = one.leaves.max(other.leaves);
        self.leave_out(one, unknown, self.place);
        self.leave_out(other, unknown, self.place);
        self.doubt_rest(leaves, unknown);
        Ok(Flow::Next)
    }

    fn get_past(&mut self, unknown: &Unknown, code: Code<'_, 'a>) -> Outcome<Flow> {
        if !self.is_in_library() {
            self.note(ImportNoteKind::Assumed, format!("The script gets past this check of {}.", unknown.cause()));
        }
        self.enter()?;
        let result = code(self);
        self.leave(result)
    }

    /// Code that runs an unknown number of times: the body of a loop, or an operand.
    pub fn perhaps(&mut self, unknown: &Rc<Unknown>, code: Code<'_, 'a>) -> Outcome<()> {
        let effects = self.try_out(code)?;
        let leaves = effects.leaves.filter(|&reach| reach == Reach::Function);
        self.leave_out(effects, unknown, self.place);
        self.doubt_rest(leaves, unknown);
        Ok(())
    }

    fn doubt_rest(&mut self, reach: Option<Reach>, unknown: &Rc<Unknown>) {
        let Some(reach) = reach else { return };
        match &mut self.doubt {
            Some(doubt) => doubt.reach = doubt.reach.max(reach),
            None => self.doubt = Some(Doubt { reach, unknown: unknown.clone(), place: self.place, mark: self.mark() }),
        }
    }

    /// At the end of a turn, a loop or a function: ends the doubt that reaches this far.
    pub fn close(&mut self, reach: Reach, result: Outcome<Flow>) -> Outcome<Flow> {
        let is_refused = matches!(result, Err(Stop::Refused(_)));
        let Some(doubt) = self.doubt.take_if(|doubt| doubt.reach <= reach && !is_refused) else { return result };
        match result.ok().as_ref().and_then(Reach::of).filter(|&further| further > reach) {
            Some(reach) => self.doubt = Some(Doubt { reach, ..doubt }),
            None => {
                let effects = self.take_back(doubt.mark);
                self.leave_out(effects, &doubt.unknown, doubt.place);
            }
        }
        Ok(Flow::Next)
    }

    /// After a loop, with the doubt that was open before it.
    pub fn resume(&mut self, outer: Option<Doubt>) {
        if let Some(outer) = outer {
            let reach = self.doubt.take().map_or(outer.reach, |inner| inner.reach.max(outer.reach));
            self.doubt = Some(Doubt { reach, ..outer });
        }
    }
}
