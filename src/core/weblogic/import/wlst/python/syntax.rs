//! A script as a tree. Chains of operators and calls are flat, so only brackets and blocks make it deep.

use std::rc::Rc;

use crate::document::TextPlace;
use crate::weblogic::import::wlst::value::Value;

pub type Name = Rc<str>;
pub type Block = Vec<Statement>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// Among the user's files. None for code that stands in none of them, which has its caller's place.
    pub file: Option<usize>,
    pub text: TextPlace,
}

impl Place {
    pub const LIBRARY: Self = Self { file: None, text: TextPlace::START };

    pub fn start_of(file: usize) -> Self {
        Self { file: Some(file), text: TextPlace::START }
    }
}

pub struct Statement {
    pub place: Place,
    pub action: Action,
}

pub enum Action {
    /// Also `print` and `pass`, whose output goes nowhere.
    Evaluate(Vec<Expr>),
    Assign(Vec<Expr>, Expr),
    Update(Expr, Operator, Expr),
    Delete(Expr),
    If(Vec<(Place, Expr, Block)>, Block),
    While(Expr, Block, Block),
    For(Expr, Expr, Block, Block),
    Try {
        body: Block,
        handlers: Vec<Handler>,
        otherwise: Block,
        finally: Block,
    },
    Define(Rc<Definition>, Vec<Expr>),
    Class(Name, Vec<Expr>, Block),
    /// A dotted path, and the name that it gets.
    Import(Vec<Name>, Option<Name>),
    /// No names stand for `*`.
    ImportFrom(Vec<Name>, Vec<(Name, Name)>),
    Global(Vec<Name>),
    Exec(Expr, Option<Expr>),
    Raise(Vec<Expr>),
    Return(Expr),
    Break,
    Continue,
}

pub struct Handler {
    pub class: Option<Expr>,
    pub target: Option<Expr>,
    pub body: Block,
}

#[derive(Default)]
pub struct Definition {
    pub name: Name,
    pub parameters: Vec<(Name, Option<Expr>)>,
    pub rest: Option<Name>,
    pub keywords: Option<Name>,
    pub body: Block,
    pub is_generator: bool,
}

pub enum Expr {
    Constant(Value),
    Name(Name),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    Comprehension(Box<Expr>, Vec<Clause>),
    Lambda(Rc<Definition>),
    Not(Box<Expr>),
    Binary(Box<Expr>, Vec<(Operator, Expr)>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// The condition, then its two values.
    Conditional(Box<[Expr; 3]>),
    Postfix(Box<Expr>, Vec<Trailer>),
}

impl Expr {
    pub const NONE: Self = Self::Constant(Value::None);

    /// A call of a function of the library.
    pub fn call(function: &str, argument: Self) -> Self {
        Self::Postfix(Self::Name(function.into()).into(), vec![Trailer::Call(vec![Argument::Plain(argument)])])
    }
}

pub enum Clause {
    For(Expr, Expr),
    If(Expr),
}

pub enum Trailer {
    Attribute(Name),
    Index(Expr),
    Slice(Box<[Expr; 3]>),
    Call(Vec<Argument>),
}

pub enum Argument {
    Plain(Expr),
    Named(Name, Expr),
    Spread(Expr),
    SpreadNamed(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    Xor,
    And,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
    Is,
    IsNot,
}
