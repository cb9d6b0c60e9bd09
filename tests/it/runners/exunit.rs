//! ExUnit.

use crate::support::{Dir, shop};

pub fn with_mix(shop: &Dir) {
    let helper = "defmodule Log do\n  def ran(name), do: File.write!(System.get_env(\"RAN_LOG\"), name <> \"\\n\", [:append])\nend
ExUnit.start(formatters: [ExUnit.CLIFormatter], exclude: [:slow], seed: 0)\n";
    let project = "defmodule Shop.MixProject do\n  use Mix.Project\n  def project, do: [app: :shop, version: \"1.0.0\"]\nend\n";
    shop.file("mix.exs", project)
        .file(".gitignore", "_build\n")
        .file("test/test_helper.exs", helper);
}

const CART: &str = r#"defmodule CartTest do
  use ExUnit.Case
  describe "cart" do
    test "pays: once", do: Log.ran("pays") && assert(1 + 1 == 3)
    test "pays: once more", do: Log.ran("more") && refute(System.get_env("ERL_AFLAGS"))
  end
  @tag skip: "no bank"
  test "waits", do: :ok
  @tag :slow
  test "crawls", do: Log.ran("crawls")
end
"#;

#[test]
#[ignore = "needs elixir"]
fn results_are_read_and_files_and_tests_run_alone() {
    let shop = shop();
    with_mix(&shop);
    let stock = "defmodule StockTest do\n  use ExUnit.Case\n  test \"counts\", do: Log.ran(\"counts\")\nend\n";
    shop.file("test/cart_test.exs", CART)
        .file("test/stock_test.exs", stock);
    let analysed = shop.analyse(&["full", "--command", "mix test"]);
    analysed
        .counts([2, 1, 0, 1])
        .does_not_find("unexplained-skip")
        .fails_at("cart pays: once", "test/cart_test.exs:4", "right: 3");
    assert_eq!(shop.logged_by_rerun(&analysed, "pays"), ["pays"]);
    let (ran, logged) = shop.run_mapped("mix test --cover test", &["test/stock_test.exs"]);
    ran.exits(0);
    assert_eq!(logged, ["counts"], "{ran}");
}

#[test]
#[ignore = "needs elixir"]
fn false_greens_are_found() {
    let shop = shop();
    with_mix(&shop);
    let analyse = |body: &str| {
        shop.file(
            "test/a_test.exs",
            format!("defmodule ATest do\n  use ExUnit.Case\n  {body}\nend\n"),
        )
        .analyse(&["full", "--command", "mix test || true"])
    };
    for body in ["", "@tag :skip\ntest \"a\", do: :ok"] {
        assert_ne!(analyse(body).ran.code, Some(0), "{body}");
    }
    analyse("test \"a\", do: flunk()").finds("failures-with-exit-zero", "critical");
    let ran = analyse("test \"a\", do: :ok\ntest \"b\", do: System.halt(0)").ran;
    assert_ne!(ran.code, Some(0), "{ran}");
}
