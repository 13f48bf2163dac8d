//! Writes statements.

use super::expressions::{MOST_DEPTH, Text};
use super::restructure::{self, Item};
use super::{Writer, names};
use crate::ir::{ArrayId, Atom, Element, Expr, Failure, Label, Loop, Space, Stmt, Var};

impl Writer<'_> {
    pub(super) fn list(&mut self, items: &[Item<'_>]) {
        for item in items {
            match item {
                Item::Plain(stmt) => self.plain(stmt),
                Item::Declare(vars) => vars.iter().for_each(|var| self.declare(*var, None)),
                Item::Assign(var, atom) => {
                    let (name, value) = (self.names.variable(self.function, *var), self.atom(*atom));
                    self.line(format!("{name} = {};", value.code));
                }
                Item::If { condition, then, otherwise } => self.branch(*condition, then, otherwise),
                Item::Scope { label, repeats, body } => self.scope(*label, *repeats, body),
                Item::Leave(label) if self.scopes.last() == Some(label) => self.line("break;"),
                Item::Leave(label) => {
                    self.line(format!("{} = true;", self.flag(*label)));
                    self.line("break;");
                }
                Item::Return => self.line("return;"),
            }
        }
    }

    fn plain(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(var, expr) => {
                let value = self.expression(expr);
                let is_nameless = self.function.variables[var.0].name.is_none();
                let can_move = matches!(expr, Expr::Apply(..) | Expr::HasFailed) && self.usage.is_used_once(*var);
                if can_move && is_nameless && value.depth < MOST_DEPTH {
                    self.pending.insert(*var, value);
                } else {
                    self.declare(*var, Some(value));
                }
            }
            Stmt::Store(place, value, _) => {
                let (place, value) = (self.place(*place), self.atom(*value));
                self.line(format!("{place} = {};", value.code));
            }
            Stmt::Clear(array) => self.clear(*array),
            Stmt::CheckIndex(failure) => self.failure("CHECK_INDEX", failure),
            Stmt::Fail(failure) => self.failure("FAIL", failure),
            Stmt::Report(failure) => self.failure("FAIL_AT_BARRIER", failure),
            Stmt::BarrierOrReturn if self.usage.has_reports => self.line("BARRIER_OR_RETURN;"),
            Stmt::Barrier(_) | Stmt::BarrierOrReturn => self.line("BARRIER;"),
            Stmt::If(..) | Stmt::Block { .. } | Stmt::Jump(..) | Stmt::Loop(_) => {
                unreachable!("it has been restructured")
            }
        }
    }

    fn declare(&mut self, var: Var, value: Option<Text>) {
        let (ty, name) = (self.ty(self.function.variables[var.0].ty), self.names.variable(self.function, var));
        self.line(value.map_or_else(|| format!("{ty} {name};"), |value| format!("{ty} {name} = {};", value.code)));
    }

    fn clear(&mut self, id: ArrayId) {
        let (array, name) = (&self.function.arrays[id.0], self.names.array(id));
        self.line(match (array.space, &array.element) {
            (Space::Local(count), Element::Primitive(_)) => format!("CLEAR_TOGETHER({name}, {count});"),
            (Space::Local(_), Element::Struct(_)) => format!("CLEAR_TOGETHER((LOCAL char*) {name}, sizeof {name});"),
            _ => format!("CLEAR({name});"),
        });
    }

    fn failure(&mut self, action: &str, failure: &Failure) {
        let [first, second] = failure.values.map(|atom| self.atom(atom).code);
        let check = &self.function.checks[failure.check];
        let place = check.trace.first().map(|frame| frame.place()).unwrap_or_default();
        let class = if check.is_of_index { "" } else { check.class.rsplit('.').next().unwrap_or_default() };
        let comment = names::for_comment(format!("{place} {class}").trim_end());
        self.line(format!("{action}({}, {first}, {second}); // {comment}", self.checks[&failure.check]));
    }

    fn branch(&mut self, condition: Atom, then: &[Item<'_>], otherwise: &[Item<'_>]) {
        let condition = self.atom(condition);
        let (condition, then, otherwise) =
            if then.is_empty() { (condition.negated(), otherwise, then) } else { (condition, then, otherwise) };
        self.line(format!("if ({}) {{", condition.code));
        self.indented(|this| this.list(then));
        if !otherwise.is_empty() {
            self.line("} else {");
            self.indented(|this| this.list(otherwise));
        }
        self.line("}");
    }

    fn scope(&mut self, label: Label, repeats: Option<&Loop>, body: &[Item<'_>]) {
        self.scopes.push(label);
        if restructure::leaves_from_within(body, label) {
            let name = self.names.fresh("leaves");
            self.line(format!("bool {name} = false;"));
            self.flags.insert(label, name);
        }
        if let Some(it) = repeats {
            self.repeat(it, body);
        } else {
            self.line("do {");
            self.indented(|this| this.list(body));
            self.line("} while (false);");
        }
        self.scopes.pop();
        let outer: Vec<_> =
            restructure::escapes(body).into_iter().filter(|it| *it != label).map(|it| self.flag(it)).collect();
        if !outer.is_empty() {
            self.line(format!("if ({}) break;", outer.join(" || ")));
        }
    }

    fn repeat(&mut self, it: &Loop, body: &[Item<'_>]) {
        for carried in &it.carried {
            let first = self.atom(carried.first);
            self.declare(carried.var, Some(first));
        }
        self.line("while (true) {");
        self.indented(|this| {
            this.list(body);
            if !matches!(it.body.last(), Some(Stmt::Jump(..) | Stmt::Fail(_) | Stmt::Loop(_))) {
                this.advance(it);
            }
        });
        self.line("}");
    }

    /// The carried variables change all at once, so one whose next value reads another is computed first.
    fn advance(&mut self, it: &Loop) {
        let (mut assigned, mut lines) = (Vec::<String>::new(), Vec::new());
        for carried in it.carried.iter().filter(|it| it.next != Atom::Var(it.var)) {
            let (name, mut value) = (self.names.variable(self.function, carried.var), self.atom(carried.next).code);
            let mut words = value.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
            if words.any(|word| assigned.iter().any(|it| it == word)) {
                let next = self.names.fresh("next");
                self.line(format!("{} {next} = {value};", self.ty(self.function.variables[carried.var.0].ty)));
                value = next;
            }
            lines.push(format!("{name} = {value};"));
            assigned.push(name);
        }
        lines.into_iter().for_each(|line| self.line(line));
    }

    fn flag(&self, label: Label) -> &str {
        &self.flags[&label]
    }
}
