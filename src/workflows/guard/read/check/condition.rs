//! Assertions that are a condition, such as `assert a == 3` and `if got != want { t.Fail() }`.

use super::CheckReader;
use super::claim::{Claim, tolerance};
use crate::base::words::lists;
use crate::source::outline::{CallChain, Field, NodeKind, SyntaxNode};
use crate::workflows::guard::read::strength::{Matcher, Strength};

const EQUALITY: &str = "eq equal equals eql diff";
const PARTS: &str = "contains includes include starts ends startswith endswith isinstance prefix suffix matches match any";

impl<'a> CheckReader<'_, 'a> {
    /// The claims that make `condition` true, or false if it `is_negated`, each with its part of the condition.
    pub(super) fn of_condition(
        &self,
        condition: SyntaxNode<'a>,
        is_negated: bool,
    ) -> Vec<(SyntaxNode<'a>, Claim<'a>)> {
        let node = condition.unwrapped();
        // Python's `assert (a == 3, "message")` asks only for a tuple.
        let is_tuple = node.is(NodeKind::List) && node.parts().next().is_some();
        if node.truth().or(is_tuple.then_some(true)) == Some(!is_negated) {
            return vec![(node, Claim::about([], Strength::Trivial))];
        }
        let operator = node.operator();
        let claim = match (node.kind(), node.sides()) {
            (NodeKind::Unary, _) if matches!(operator, "!" | "not") => {
                return node
                    .parts()
                    .take(1)
                    .flat_map(|it| self.of_condition(it, !is_negated))
                    .collect();
            }
            (NodeKind::Binary, Some((left, right))) if lists("&& || and or", operator) => {
                let mut claims = self.of_condition(left, is_negated);
                claims.extend(self.of_condition(right, is_negated));
                if lists("&& and", operator) != is_negated {
                    return claims;
                }
                let alternatives = claims.iter().map(|(_, it)| it.alternatives).sum::<usize>() + 1;
                let strength = claims
                    .iter()
                    .map(|(_, it)| it.strength)
                    .fold(Strength::Partial, Strength::min);
                Claim {
                    alternatives,
                    strength,
                    ..claims.swap_remove(0).1
                }
            }
            (NodeKind::Binary, Some((left, right))) => {
                self.of_comparison(left, operator, right, is_negated)
            }
            (NodeKind::Call, _) => self.of_predicate(node, is_negated),
            _ if node.truth().is_some() => Claim::about([], Strength::Partial),
            _ => Claim {
                is_negated,
                ..Claim::about(
                    [node],
                    if is_negated {
                        Strength::Unknown
                    } else {
                        Strength::Vague
                    },
                )
            },
        };
        vec![(node, claim)]
    }

    fn of_comparison(
        &self,
        left: SyntaxNode<'a>,
        operator: &str,
        right: SyntaxNode<'a>,
        is_negated: bool,
    ) -> Claim<'a> {
        let is_negated = is_negated != (lists("!= !== !~", operator) || operator.contains("not"));
        // Go's `diff := cmp.Diff(want, got); diff != ""`.
        let computed = self.bindings.resolve(left);
        if computed.is(NodeKind::Call) && CallChain::of(computed).fits("*Diff") {
            return self.of_predicate(computed, is_negated);
        }
        let strength = match lists("== === != !== is", operator) || operator.starts_with("is ") {
            true if is_negated => Strength::Vague,
            true => Strength::Exact,
            false => Strength::Partial,
        };
        let is_swapped = self.expectedness(left) > self.expectedness(right)
            || (operator.ends_with("in") && !right.is(NodeKind::List));
        let (subject, expected) = if is_swapped {
            (right, left)
        } else {
            (left, right)
        };
        let is_bound = lists("< <= > >=", operator);
        Claim {
            expected: vec![expected],
            is_negated: is_negated && !is_bound,
            bounds_from_below: is_bound
                .then_some(operator.starts_with('>') ^ is_negated ^ is_swapped),
            tolerance: tolerance(&Matcher::default(), &[expected]),
            ..Claim::about([subject], strength)
        }
        .weighed()
    }

    /// A call that is a condition, such as `a.contains(b)` or `reflect.DeepEqual(a, b)`.
    fn of_predicate(&self, call: SyntaxNode<'a>, is_negated: bool) -> Claim<'a> {
        let chain = CallChain::of(call);
        let matcher = Matcher::of([chain.last_word()]);
        let strength = if matcher.says(EQUALITY) {
            if is_negated {
                Strength::Vague
            } else {
                Strength::Exact
            }
        } else if matcher.says(PARTS) {
            Strength::Partial
        } else {
            let is_vague = match is_negated {
                true => matcher.says("empty none nil null"),
                false => matcher.says("ok some err len present bool"),
            };
            return Claim {
                is_negated,
                ..Claim::about(
                    [call],
                    if is_vague {
                        Strength::Vague
                    } else {
                        Strength::Unknown
                    },
                )
            };
        };
        let mut operands =
            Vec::from_iter(chain.links.last().into_iter().flat_map(|it| it.arguments()));
        if operands.len() == 1 {
            let receiver = call
                .field(Field::Object)
                .or_else(|| call.field(Field::Callee)?.parts().next());
            operands.splice(..0, receiver);
        }
        operands.truncate(2);
        let mut claim = self.of_operands(operands, strength);
        claim.is_negated = is_negated;
        claim.weighed()
    }
}
