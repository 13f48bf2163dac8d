//! Works out the values of constants.

use anyhow::{Context, Result, bail};
use syn::{BinOp, Expr, Lit, UnOp};

use crate::model::Constant;

pub fn evaluate(expression: &Expr, known: &[Constant]) -> Result<i128> {
    Ok(match expression {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(integer), .. }) => integer.base10_parse()?,
        Expr::Paren(inner) => evaluate(&inner.expr, known)?,
        Expr::Call(wrapper) if wrapper.args.len() == 1 => evaluate(&wrapper.args[0], known)?,
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => -evaluate(&unary.expr, known)?,
        Expr::Binary(binary) => {
            let (left, right) = (evaluate(&binary.left, known)?, evaluate(&binary.right, known)?);
            match binary.op {
                BinOp::Shl(_) => left << right,
                BinOp::Sub(_) => left - right,
                BinOp::BitOr(_) => left | right,
                _ => bail!("an operator that the generator does not know"),
            }
        }
        Expr::Path(path) => {
            let name = &path.path.segments.last().context("an empty path")?.ident;
            let found = known.iter().find(|constant| *name == constant.name);
            found.with_context(|| format!("{name} is not declared before its use"))?.value
        }
        _ => bail!("not an integer expression"),
    })
}
