use proptest::prelude::*;

use super::Grammar::*;
use super::*;

/// Each definition, mark and assertion.
fn described(grammar: Grammar, source: &str) -> String {
    let outline = Outline::parse(grammar, source);
    assert!(outline.errors().is_empty(), "{source}");
    let name = |it: &Definition| outline.qualified_name(it).join("/");
    let definitions =
        (outline.definitions.iter()).map(|it| format!("{:?} {} {}", it.kind, name(it), it.line));
    let marks = outline.marks.iter().map(|it| {
        let owner = it
            .owner
            .map_or("the file", |at| &outline.definitions[at].name);
        format!("{:?} {} on {owner}", it.kind, it.label)
    });
    let assertions =
        (outline.assertions.iter()).map(|it| format!("asserts {}", outline.node(it.node).line()));
    let imports = outline.imports.iter().map(|it| format!("imports {it}"));
    Vec::from_iter(definitions.chain(marks).chain(assertions).chain(imports)).join("; ")
}

#[test]
fn javascript_and_typescript() {
    let source = "import a from './a';
export const total = (n) => n, LIMIT = 2;
class Cart { add() {} }
describe.only('cart', () => {
  beforeEach(() => { jest.setTimeout(9); });
  it.skipIf(ci).each([1])('adds', { retry: 2 }, async () => {
    render(<p>image/* and it.skip('no')</p>);
    await expect(total(/[/*]/)).resolves.toBe(expect.any(Number));
  }, 50);
  it('later');
});
require('node:test')('plain', () => require('node:assert/strict').ok(/a/.test('a')));";
    for grammar in [JavaScript, TypeScript] {
        assert_eq!(
            described(grammar, source),
            "Function total 2; Value LIMIT 2; Class Cart 3; Function Cart/add 3; Suite cart 4; Hook \
         cart/beforeEach 5; Test cart/adds 6; Test cart/later 10; Test plain 12; Focus describe.only on cart; \
         Timeout jest.setTimeout on beforeEach; SkipIf it.skipIf.each on adds; Retry retry on adds; Timeout \
         timeout on adds; Todo it on later; asserts 8; asserts 12; imports ./a; imports node:test; imports \
         node:assert/strict"
        );
    }
    assert_eq!(described(TypeScript, "const a = <T>b;"), "Value a 1");
    assert_eq!(
        described(JavaScript, "function a(b: number) {}"),
        "Function a 1"
    );
}

#[test]
fn python() {
    let source = "import a.b as c
from .d import e
slow = pytest.mark.skipif(CI, reason='slow')
pytestmark = [pytest.mark.timeout(5)]
class TestCart:
    @slow
    @pytest.mark.parametrize('n', [pytest.param(1, marks=pytest.mark.xfail)])
    async def test_adds(self, n):
        '''assert False'''
        if windows: pytest.skip('no')
        with pytest.raises(KeyError):
            assert total(n) == 3
class Plain:
    def test_not(self): pass
@pytest.fixture
def test_data(): pass";
    assert_eq!(
        described(Python, source),
        "Value slow 3; Value pytestmark 4; Class TestCart 5; Test TestCart/test_adds 8; Class Plain 13; \
         Function Plain/test_not 14; Hook test_data 16; Timeout pytest.mark.timeout on the file; SkipIf slow \
         on test_adds; Skip xfail on test_adds; SkipIf pytest.skip on test_adds; asserts 11; asserts 12; \
         imports a.b; imports .d"
    );
}

#[test]
fn go() {
    let source = "//go:build slow
package cart
import \"testing\"
func (c *Cart[T]) Total() int { return 1 }
func TestAdds(t *testing.T) {
    t.Run(`one`, func(t *testing.T) {
        t.Skip()
        if got := f(); got != 3 { t.Error(1); t.FailNow() }
        require.NoError(t, err)
    })
}
func Testing() {}";
    assert_eq!(
        described(Go, source),
        "Function Cart/Total 4; Test TestAdds 5; Test TestAdds/one 6; Function Testing 12; RunIf //go:build \
         slow on the file; Skip t.Skip on one; asserts 8; asserts 9; imports testing"
    );
}

#[test]
fn rust() {
    let source = "use a::b;
impl<'a, T> From<T> for Cart<'a> { pub const fn total() { ('{', r#\"\"{\"#); } }
mod other;
#[cfg(test)]
mod tests {
    #[tokio::test]
    #[ignore = \"]\"]
    async fn pays() {
        /* /* a */ assert!(false); */
        assert!(matches!(a, Some(b) if b));
    }
    proptest! { #[test] #[cfg(any())] fn any(n in 0..9) { prop_assert!(n < 9); } }
}";
    assert_eq!(
        described(Rust, source),
        "Class Cart 2; Function Cart/total 2; Module other 3; Module tests 5; Test tests/pays 8; Test \
         tests/any 12; Skip #[ignore] on pays; Skip #[cfg] on any; asserts 10; asserts 12; imports a::b"
    );
}

#[test]
fn java() {
    let source = "import org.junit.Test;
@Disabled class CartTest {
  @BeforeEach void open() { assumeTrue(online); }
  @Test(timeout = 5) public void adds() {
    assertThat(total()).isEqualTo(3);
    if (a != b) throw new AssertionError();
  }
  @Test private void hidden() {}
}";
    assert_eq!(
        described(Java, source),
        "Class CartTest 2; Hook CartTest/open 3; Test CartTest/adds 4; Function CartTest/hidden 8; Skip \
         Disabled on CartTest; RunIf assumeTrue on open; Timeout timeout on adds; asserts 5; asserts 6; \
         imports org.junit.Test"
    );
}

#[test]
fn ruby() {
    let source = "require 'cart'
RSpec.describe Shop::Cart, :focus do
  xit('adds') { expect(total).to eq 3 }
  it 'rounds', retry: 2 do
    skip unless online
  end
end
class CartTest < Minitest::Test
  def test_adds
    assert_equal 3, total
  end
end";
    assert_eq!(
        described(Ruby, source),
        "Suite Shop::Cart 2; Test Shop::Cart/adds 3; Test Shop::Cart/rounds 4; Class CartTest 8; Test \
         CartTest/test_adds 9; Focus focus on Shop::Cart; Skip xit on adds; Retry retry on rounds; SkipIf \
         skip on rounds; asserts 3; asserts 10; imports cart"
    );
}

#[test]
fn php() {
    let source = "<?php use Shop\\Cart;
final class CartTest extends TestCase {
  /** @test
   * @requires PHP 9 */
  public function adds(): void { $this->assertSame(3, total()); }
  #[Test] public function rounds() { self::markTestSkipped('no'); }
  private function testHidden() {}
}
it('pays', function () { expect(1)->toBe(1); })->skip();";
    assert_eq!(
        described(Php, source),
        "Class CartTest 2; Test CartTest/adds 5; Test CartTest/rounds 6; Function CartTest/testHidden 7; Test \
         pays 9; RunIf @requires PHP 9 on adds; Skip self.markTestSkipped on rounds; Skip it.skip on pays; \
         asserts 5; asserts 9; imports Shop\\Cart"
    );
}

#[test]
fn a_definition_spans_its_attributes_and_knows_the_comments_above() {
    for (grammar, whole) in [
        (Python, "@a\n# two\ndef f():\n    pass"),
        (Rust, "#[a]\n// two\npub fn f() {}"),
        (TypeScript, "export const f = () => 1"),
    ] {
        let marker = if grammar == Python { "#" } else { "//" };
        let outline = Outline::parse(grammar, &format!("{marker} far\n\n{marker} one\n{whole}\n"));
        let definition = &outline.definitions[0];
        assert_eq!(outline.text(&definition.span), whole);
        assert_eq!(outline.definition_at(definition.span.end - 1), Some(0));
        assert_eq!(outline.definition_at(0), None);
        let comments = outline.tree.comments_above(definition);
        assert_eq!(comments.len(), 1 + usize::from(whole.contains("two")));
    }
}

#[test]
fn code_is_the_same_whatever_the_comments_and_the_layout() {
    let is_same = |a, b| {
        let [a, b] = [a, b].map(|source| Outline::parse(Python, source));
        a.root().code().eq(b.root().code())
    };
    assert!(is_same("if a:\n  b(1)\n", "if a:  # c\n\n    b(\n1)\n"));
    assert!(!is_same("if a:\n  b\n  c\n", "if a:\n  b\nc\n"));
}

#[test]
fn valid_code_that_a_grammar_lacks_is_no_error() {
    for (grammar, source) in [
        (JavaScript, "a = <a href='?a=1&b'>Tom & Jerry</a>"),
        (TypeScript, "const a = await f<typeof import('./a')>();"),
        (TypeScript, "export type * from './a';"),
        (TypeScript, "interface A<in out T> { a: T }"),
        (TypeScript, "it.each<A>`a`('b', f);"),
        (Python, "type A[T = int] = list[T]"),
        (Go, "package a\nvar a, b = new(1 + 2), new([]int)\n"),
        (Rust, "unsafe extern \"C\" { safe fn f(); }"),
        (Rust, "fn f() { g(&raw); m!(a ~ b); }"),
        (Java, "class A { void f(String @Nullable ... a) {} }"),
        (Java, "class A { boolean b = a instanceof C.D(var e); }"),
    ] {
        let outline = Outline::parse(grammar, source);
        assert!(outline.errors().is_empty(), "{source}");
        assert_eq!(outline.root().text(), source);
    }
}

#[test]
fn broken_and_very_deep_code_has_errors() {
    let deep = format!("a = {}{}", "[".repeat(50_000), "]".repeat(50_000));
    for source in ["it('a', () => {", "a b c", &deep] {
        assert!(!Outline::parse(JavaScript, source).errors().is_empty());
    }
}

proptest! {
    #![proptest_config(crate::base::seeded::config())]

    #[test]
    fn any_text_has_an_outline(text in r##"(<\?php |it|\.skip|def test_a|fn a|a!|class A|#\[test\]|@|do|end|//|/\*|[(){}\[\]"'`:;,.=é1\n ]){0,40}"##) {
        for grammar in [JavaScript, TypeScript, Python, Go, Rust, Java, Ruby, Php] {
            let outline = Outline::parse(grammar, &text);
            prop_assert!(outline.definitions.iter().all(|it| text.get(it.span.clone()).is_some()));
        }
    }
}
