//! Django's runner.

use crate::support::{Dir, runners, shop};

/// `manage.py` lies in `site`, as do the package `cart` and the plain folder `apps`.
fn project() -> Dir {
    let shop = shop();
    let manage = format!(
        "import sys
sys.path.append({:?})
from django.conf import settings
from django.core.management import execute_from_command_line
settings.configure()
if __name__ == '__main__':
    execute_from_command_line()\n",
        runners().join("python-extras")
    );
    let tests = |name: &str| {
        format!(
            "import os
from django.test import SimpleTestCase
def ran(test): open(os.environ['RAN_LOG'], 'a').write('{name} ' + test + '\\n')
class Prices(SimpleTestCase):
    def test_pays(self): ran('pays'); self.assertEqual('{name}', 'models')
    def test_pays_twice(self): ran('twice')\n"
        )
    };
    shop.file("site/manage.py", manage)
        .file(".gitignore", "__pycache__\n")
        .file("site/cart/__init__.py", "")
        .file("site/cart/tests.py", tests("cart"))
        .file("site/cart/test_models.py", tests("models"))
        .file("site/apps/stock/__init__.py", "")
        .file("site/apps/stock/tests.py", tests("stock"));
    shop
}

#[test]
#[ignore = "needs Django"]
fn a_file_runs_in_place_of_the_commands_labels() {
    for command in [
        "cd site && python -Wa manage.py test cart -v 2 --parallel",
        "python site/manage.py test cart",
    ] {
        let (ran, logged) = project().run_mapped(command, &["site/cart/test_models.py"]);
        ran.exits(0);
        assert_eq!(logged, ["models pays", "models twice"], "{ran}");
    }
}

#[test]
#[ignore = "needs Django"]
fn each_failure_can_be_rerun_however_its_module_is_imported() {
    let shop = project();
    let analysed = shop.analyse(&[
        "full",
        "--command",
        "python site/manage.py test cart site/apps/stock -k pays",
    ]);
    analysed.counts([4, 2, 0, 0]);
    assert_eq!(shop.logged_by_rerun(&analysed, "cart.tests"), ["cart pays"]);
    assert_eq!(
        shop.logged_by_rerun(&analysed, "stock.tests"),
        ["stock pays"]
    );
}
