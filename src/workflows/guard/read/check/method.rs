//! Assertions that are methods of their subject, such as `response.assertOk().assertSee("a")`.

use super::call::OPENERS;
use super::claim::Claim;
use crate::base::words::lists;
use crate::source::outline::{CallChain, ChainLink, NodeKind, SyntaxNode, fits};
use crate::workflows::guard::read::strength::{Matcher, Strength};

const METHODS: &str = "assert* expect expects* andExpect*";
/// What has assertions as its functions, as does any name in upper case.
const LIBRARIES: &str = "self this static parent super t s suite assert chai sinon testing tm org";

/// A claim for each asserting method, so that none can leave the chain unseen. `None` for another form of assertion.
pub(super) fn claims<'a>(chain: &CallChain<'a>) -> Option<Vec<(SyntaxNode<'a>, Claim<'a>)>> {
    let asserts = |link: &ChainLink| link.is_called() && fits(METHODS, link.name);
    let (before, methods) = chain.links.split_at(chain.links.iter().position(asserts)?);
    let owner = before.last()?;
    let member = methods[0].node.parent()?;
    let is_computed = before
        .iter()
        .any(|it| it.is_called() && it.name != "require");
    let is_library = member.operator() == "::"
        || owner.name == "require"
        || lists(LIBRARIES, owner.name)
        || owner.name.starts_with(char::is_uppercase);
    let has_matcher = methods.len() > 1 && lists(OPENERS, methods[0].name);
    if !is_computed && (is_library || has_matcher) {
        return None;
    }
    let subject = member.parts().next()?;
    let claim = |links: &[ChainLink<'a>]| {
        let matcher = Matcher::of(links.first().map(|it| it.name));
        let arguments = links.iter().flat_map(|it| it.arguments());
        let expected = Vec::from_iter(
            arguments.filter(|it| !it.is(NodeKind::Function) && it.text() != "done"),
        );
        let own = links
            .iter()
            .flat_map(|it| [Some(it.node), it.call])
            .flatten();
        let strength = match matcher.strength(!expected.is_empty()) {
            // `assertOk` asks for one status.
            Strength::Vague => Strength::Unknown,
            strength => strength,
        };
        let claim = Claim {
            code: [subject].into_iter().chain(own).collect(),
            is_negated: matcher.is_negated(),
            expected,
            matcher,
            ..Claim::about([subject], strength)
        };
        (chain.node, claim)
    };
    Some(
        methods
            .chunk_by(|_, next| !asserts(next))
            .map(claim)
            .collect(),
    )
}
