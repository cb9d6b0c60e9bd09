//! `dotnet test`, with the real SDK and VSTest. Test frameworks come from NuGet, so a small adapter stands in for them.

use crate::support::{Dir, shop};

const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <AssemblyName>Shop.TestAdapter</AssemblyName>
    <IsTestProject>true</IsTestProject>
    <ImplicitUsings>enable</ImplicitUsings>
    <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles>
    <RunAnalyzers>false</RunAnalyzers>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="$(MSBuildExtensionsPath)testhost.dll" />
    <Reference Include="$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" />
  </ItemGroup>
</Project>
"#;

const ADAPTER: &str = r#"using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

public class FactAttribute : Attribute { public string Skip; }

[FileExtension(".dll"), DefaultExecutorUri(Id), ExtensionUri(Id)]
public class Shop : ITestDiscoverer, ITestExecutor {
    const string Id = "executor://shop";

    public static void Ran(string name) => File.AppendAllText(Environment.GetEnvironmentVariable("RAN_LOG"), name + "\n");
    public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
    public void RunTests(IEnumerable<TestCase> t, IRunContext c, IFrameworkHandle h) {}
    public void Cancel() {}

    public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
        var filter = context.GetTestCaseFilter(["FullyQualifiedName"], _ => TestCaseProperties.FullyQualifiedName);
        foreach (var method in typeof(Shop).Assembly.GetTypes().SelectMany(type => type.GetMethods())) {
            if (method.GetCustomAttribute<FactAttribute>() is not {} fact) continue;
            var test = new TestCase($"{method.DeclaringType.FullName}.{method.Name}", new Uri(Id), sources.First());
            if (filter?.MatchTestCase(test, _ => test.FullyQualifiedName) == false) continue;
            var result = new TestResult(test) { ErrorMessage = fact.Skip, Outcome = TestOutcome.Skipped };
            if (fact.Skip == null) try {
                var instance = Activator.CreateInstance(method.DeclaringType);
                using (instance as IDisposable) method.Invoke(instance, null);
                result.Outcome = TestOutcome.Passed;
            } catch (Exception thrown) {
                var error = thrown.GetBaseException();
                (result.Outcome, result.ErrorMessage, result.ErrorStackTrace) = (TestOutcome.Failed, error.Message, error.StackTrace);
            }
            handle.RecordResult(result);
        }
    }
}
"#;

const CART: &str = r#"namespace Store;

public class CartTests {
    [Fact] public void Pays() {
        Shop.Ran("pays");
        throw new Exception("off by one");
    }
    [Fact] public void PaysMore() => Shop.Ran(Environment.GetEnvironmentVariable("REGRESS_EVENTS") ?? "more");
    [Fact(Skip = "no bank")] public void Waits() {}

    public class Empty {
        [Fact] public void IsFree() => Shop.Ran("nested");
    }
}
"#;

const TILL: &str = "namespace Store {\n    public class CartTestsAtTheTill { [Fact] public void Pays() => Shop.Ran(\"till\"); } }\n";

pub fn dotnet_project(repo: &Dir) {
    let no_sources = "<configuration><packageSources><clear/></packageSources></configuration>";
    repo.file(".gitignore", "bin\nobj\n")
        .file("nuget.config", no_sources)
        .file("Shop.csproj", PROJECT)
        .file("Adapter.cs", ADAPTER);
}

fn mixed() -> Dir {
    let shop = shop();
    dotnet_project(&shop);
    shop.file("tests/CartTests.cs", CART)
        .file("tests/Till.cs", TILL)
        .commit();
    shop
}

#[test]
#[ignore = "needs dotnet"]
fn results_are_read_and_tests_are_selected_by_file_and_by_name() {
    let shop = mixed();
    let analysed = shop.analyse(&["full", "--command", "dotnet test || true"]);
    analysed
        .fails_at("Pays", "tests/CartTests.cs:4", "off by one")
        .does_not_find("unexplained-skip");
    assert_eq!(
        analysed.tests(),
        [
            "fail tests/CartTests.cs: Store.CartTests.Pays",
            "pass tests/CartTests.cs: Store.CartTests+Empty.IsFree",
            "pass tests/CartTests.cs: Store.CartTests.PaysMore",
            "pass tests/Till.cs: Store.CartTestsAtTheTill.Pays",
            "skip tests/CartTests.cs: Store.CartTests.Waits",
        ]
    );
    analysed.ran.exits(1);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");

    let own_report = ["full", "--command", "dotnet test --no-build -l trx"];
    let analysed = shop.analyse(&own_report);
    assert!(analysed.counts([3, 1, 0, 1]).ran.code == Some(1) && shop.has("TestResults"));
    assert_eq!(shop.logged_by_rerun(&analysed, "Pays"), ["pays"]);

    // The report of the run before is stale, and only a skipped test is left.
    let skipped = "dotnet test --no-build -l trx --filter Waits";
    (shop.analyse(&["full", "--command", skipped])).finds("no-tests", "critical");

    let command = "dotnet test --no-build --filter 'FullyQualifiedName!=Store.CartTests.Pays'";
    let (ran, logged) = shop.run_mapped(command, &["tests/CartTests.cs"]);
    ran.exits(0).never_says("nothing selected");
    assert_eq!(logged, ["more", "nested"], "{ran}");

    shop.runs_just(&["-k", "Pays", "--command", command], &["more", "till"])
        .exits(0);
    shop.runs_just(&["-k", "a|Pays", "--command", command], &[])
        .exits(3);
}

#[test]
#[ignore = "needs dotnet"]
fn a_project_that_does_not_compile_is_an_error() {
    let shop = mixed();
    shop.file("tests/Till.cs", "\nclass Till { Missing field; }\n");
    let analysed = shop.analyse(&["full", "--command", "dotnet test || true"]);
    (analysed
        .fails_at("compilation", "tests/Till.cs:2", "CS0246")
        .ran)
        .exits(1);
}

#[test]
fn the_testing_platform_gets_no_filter_of_vstest() {
    let opt_in = "<TestingPlatformDotnetTestSupport>true</TestingPlatformDotnetTestSupport>";
    let runner = r#"{"test": {"runner": "Microsoft.Testing.Platform"}}"#;
    for (file, text) in [("Directory.Build.props", opt_in), ("global.json", runner)] {
        let shop = mixed();
        shop.file(file, text)
            .script("bin/dotnet", r#"echo started >>"$RAN_LOG""#);
        let (ran, logged) = shop.run_mapped("bin/dotnet test", &["tests/CartTests.cs"]);
        assert!(ran.code != Some(0) && logged.is_empty(), "{ran}");
    }
}

#[test]
#[ignore = "needs dotnet"]
fn a_run_without_a_test_project_is_no_pass() {
    let shop = mixed();
    let library = PROJECT.replace("<IsTestProject>true</IsTestProject>", "");
    shop.file("Shop.csproj", library)
        .regress(&["full", "--command", "dotnet test --no-build"])
        .exits(3);
}
