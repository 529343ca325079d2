//! The grammar of statements.

use super::Parser;
use super::expressions::OPERATORS;
use super::lexer::Token;
use super::syntax::{Action, Block, Definition, Expr, Handler, Name, Place, Statement};
use crate::document::ReadError;

type Parsed<T = Action> = Result<T, ReadError>;

impl Parser {
    fn place(&self) -> Place {
        Place { file: self.file, text: self.tokens[self.at].1 }
    }

    pub(super) fn statement(&mut self, block: &mut Block) -> Parsed<()> {
        let place = self.place();
        let action = match self.peek() {
            Token::Indent => return Err(self.expected("less indentation")),
            Token::Mark("if") => self.conditional()?,
            Token::Mark("while") => {
                self.advance();
                Action::While(self.expression()?, self.suite()?, self.suite_after("else")?)
            }
            Token::Mark("for") => {
                self.advance();
                let targets = self.targets()?;
                self.expect("in")?;
                Action::For(targets, self.expressions()?, self.suite()?, self.suite_after("else")?)
            }
            Token::Mark("try") => self.attempt()?,
            Token::Mark("with") => return self.with(block),
            Token::Mark("def" | "@") => self.function()?,
            Token::Mark("class") => self.class()?,
            _ => return self.line(block),
        };
        block.push(Statement { place, action });
        Ok(())
    }

    fn suite(&mut self) -> Parsed<Block> {
        self.expect(":")?;
        self.nested(|parser| {
            let mut block = Vec::new();
            if parser.end_of_line().is_err() {
                return parser.line(&mut block).map(|()| block);
            } else if *parser.peek() != Token::Indent {
                return Err(parser.expected("an indented line"));
            }
            parser.advance();
            while *parser.peek() != Token::Dedent {
                parser.statement(&mut block)?;
            }
            parser.advance();
            Ok(block)
        })
    }

    fn suite_after(&mut self, word: &str) -> Parsed<Block> {
        if self.eat(word) { self.suite() } else { Ok(Vec::new()) }
    }

    fn conditional(&mut self) -> Parsed {
        let mut branches = Vec::new();
        while branches.is_empty() || self.sees("elif") {
            let place = self.place();
            self.advance();
            branches.push((place, self.expression()?, self.suite()?));
        }
        Ok(Action::If(branches, self.suite_after("else")?))
    }

    fn attempt(&mut self) -> Parsed {
        self.advance();
        let (body, mut handlers) = (self.suite()?, Vec::new());
        while self.eat("except") {
            let class = self.starts_expression().then(|| self.expression()).transpose()?;
            let target = (self.eat(",") || self.eat("as")).then(|| self.expression()).transpose()?;
            handlers.push(Handler { class, target, body: self.suite()? });
        }
        if handlers.is_empty() && !self.sees("finally") {
            return Err(self.expected("`except`"));
        }
        Ok(Action::Try { body, handlers, otherwise: self.suite_after("else")?, finally: self.suite_after("finally")? })
    }

    /// Scripts use it for files, which need no closing here.
    fn with(&mut self, block: &mut Block) -> Parsed<()> {
        let place = self.place();
        while self.eat("with") || self.eat(",") {
            let value = self.expression()?;
            let target = self.eat("as").then(|| self.expression()).transpose()?;
            block.push(Statement { place, action: Action::Assign(target.into_iter().collect(), value) });
        }
        self.suite().map(|body| block.extend(body))
    }

    fn function(&mut self) -> Parsed {
        let mut decorators = Vec::new();
        while self.eat("@") {
            decorators.push(self.expression()?);
            self.end_of_line()?;
        }
        self.expect("def")?;
        let name = self.name()?;
        self.expect("(")?;
        let (definition, outer) = (self.parameters(name, ")")?, std::mem::take(&mut self.yields));
        let body = self.suite()?;
        let is_generator = std::mem::replace(&mut self.yields, outer);
        Ok(Action::Define(Definition { body, is_generator, ..definition }.into(), decorators))
    }

    fn class(&mut self) -> Parsed {
        self.advance();
        let (name, mut bases) = (self.name()?, Vec::new());
        if self.eat("(") {
            bases = self.list()?;
            self.expect(")")?;
        }
        Ok(Action::Class(name, bases, self.suite()?))
    }

    fn line(&mut self, block: &mut Block) -> Parsed<()> {
        loop {
            let place = self.place();
            if self.sees("import") {
                while self.eat("import") || self.eat(",") {
                    block.push(Statement { place, action: Action::Import(self.dotted()?, self.alias()?) });
                }
            } else {
                block.push(Statement { place, action: self.simple()? });
            }
            if !self.eat(";") || *self.peek() == Token::Newline {
                return self.end_of_line();
            }
        }
    }

    fn simple(&mut self) -> Parsed {
        let (false, &Token::Mark(word)) = (self.starts_expression(), self.peek()) else { return self.assignment() };
        let (place, unexpected) = (self.place(), self.expected("a statement"));
        self.advance();
        Ok(match word {
            "pass" => Action::Evaluate(Vec::new()),
            "break" => Action::Break,
            "continue" => Action::Continue,
            "print" if self.has_print_function => {
                self.at -= 1;
                self.tokens[self.at].0 = Token::Name("_nothing".into());
                self.assignment()?
            }
            "print" | "yield" => {
                self.yields |= word == "yield";
                self.eat(">>");
                Action::Evaluate(self.list()?)
            }
            "return" => Action::Return(if self.starts_expression() { self.expressions()? } else { Expr::NONE }),
            "raise" => Action::Raise(self.list()?),
            "del" => Action::Delete(self.expressions()?),
            "global" => Action::Global(self.names(",")?),
            "from" => self.import_from()?,
            "assert" => {
                let failed = Expr::Not(self.expression()?.into());
                self.eat(",").then(|| self.expression()).transpose()?;
                let action = Action::Raise(vec![Expr::Name("AssertionError".into())]);
                Action::If(vec![(place, failed, vec![Statement { place, action }])], Vec::new())
            }
            "exec" => {
                let code = self.binary(0)?;
                Action::Exec(code, if self.eat("in") { self.list()?.pop() } else { None })
            }
            _ => return Err(unexpected),
        })
    }

    fn assignment(&mut self) -> Parsed {
        let mut value = self.expressions()?;
        let update = |mark: &str| OPERATORS.iter().find(|(own, ..)| mark.strip_suffix('=') == Some(*own));
        if let Token::Mark(mark) = self.peek()
            && let Some(&(_, operator, _)) = update(mark)
        {
            self.advance();
            return Ok(Action::Update(value, operator, self.expressions()?));
        }
        let mut targets = Vec::new();
        while self.eat("=") {
            targets.push(std::mem::replace(&mut value, self.expressions()?));
        }
        Ok(Action::Assign(targets, value))
    }

    fn names(&mut self, separator: &str) -> Parsed<Vec<Name>> {
        let mut names = vec![self.name()?];
        while self.eat(separator) {
            names.push(self.name()?);
        }
        Ok(names)
    }

    fn dotted(&mut self) -> Parsed<Vec<Name>> {
        while self.eat(".") {}
        self.names(".")
    }

    fn alias(&mut self) -> Parsed<Option<Name>> {
        self.eat("as").then(|| self.name()).transpose()
    }

    fn import_from(&mut self) -> Parsed {
        let (path, mut names) = (self.dotted()?, Vec::new());
        self.expect("import")?;
        if self.eat("*") {
            return Ok(Action::ImportFrom(path, names));
        }
        let is_bracketed = self.eat("(");
        while names.is_empty() || (self.eat(",") && self.starts_expression()) {
            let name = self.name()?;
            self.has_print_function |= &*name == "print_function";
            names.push((name.clone(), self.alias()?.unwrap_or(name)));
        }
        if is_bracketed {
            self.expect(")")?;
        }
        Ok(Action::ImportFrom(path, names))
    }
}
