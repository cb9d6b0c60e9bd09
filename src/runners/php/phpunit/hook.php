<?php
// Runs before every PHP script, and adds two logs for regress to the arguments of PHPUnit.
// JUnit has the final word. TeamCity is written test by test, and has the reasons for skips.
// From version 10 on, neither has the errors outside tests, so these are taken from PHPUnit's result.

// This file has taken the place of any that the machine's own settings name.
if ($regressOwnFile = (static function () {
    $own = '';
    foreach (array_merge([php_ini_loaded_file()], explode(',', (string) php_ini_scanned_files())) as $file) {
        $file = trim((string) $file);
        if ($file !== '' && basename($file) !== 'regress.ini') {
            $own = ((array) @parse_ini_file($file))['auto_prepend_file'] ?? $own;
        }
    }
    return $own;
})()) {
    require_once $regressOwnFile;
}
unset($regressOwnFile);

(static function () {
    $words = $_SERVER['argv'] ?? [''];
    $folder = getenv('REGRESS_EVENTS');
    if (!$folder || !preg_match('/^(phpunit|paratest|pest)(-[\d.]+)?(\.phar)?$/', basename($words[0] ?? ''), $program)) {
        return;
    }
    if (preg_grep('/^(-h|--help|--(check-|atleast-)?version|--list-.*|--(generate|migrate)-configuration|--init|--type-coverage|--warm-coverage-cache)$/', $words)) {
        return;
    }

    // The workers of a parallel run are heard only through the JUnit log, which gives no account of the rest.
    $isParallel = $program[1] === 'paratest' || ($program[1] === 'pest' && array_intersect($words, ['-p', '--parallel']));
    $classes = $program[1] === 'pest' ? @include __DIR__ . '/pest.php' : null;
    if ($classes === false) {
        return;
    }

    // Tests get the variables that they would have had, so a runner that one of them starts does not report.
    $set = static function ($name, $value) {
        putenv($value === null ? $name : "$name=$value");
        if ($value === null) {
            unset($_SERVER[$name], $_ENV[$name]);
        } elseif (isset($_ENV[$name])) {
            $_SERVER[$name] = $_ENV[$name] = $value;
        } else {
            $_SERVER[$name] = $value;
        }
    };
    foreach (array_chunk(explode("\0", (string) @file_get_contents(dirname(__DIR__) . '/additions'), -1), 4) as $addition) {
        list($name, $text, $separator, $earlier) = $addition;
        $value = getenv($name);
        if ($value === $text) {
            $set($name, $earlier === '' ? null : (string) substr($earlier, 1));
        } elseif ($value !== false && $separator !== '') {
            $set($name, str_replace(strlen($earlier) > 1 ? $text . $separator : $text, '', $value));
        }
    }
    $set('REGRESS_EVENTS', null);

    $absolute = static function ($path, $from) {
        return $path[0] === '/' ? $path : "$from/$path";
    };
    $option = static function ($names) use ($words, $absolute) {
        return preg_match("/\\0(?:$names)[\\0=]([^\\0]+)/", implode("\0", $words), $found) ? $absolute($found[1], getcwd()) : null;
    };
    $given = $option('-c|--configuration') ?? getcwd();
    $file = current(array_filter([$given, "$given/phpunit.xml", "$given/phpunit.dist.xml", "$given/phpunit.xml.dist"], 'is_file'));
    $isConfigured = $file && !array_intersect($words, ['--no-configuration', '--no-logging']);
    $settings = $isConfigured ? (string) preg_replace('/<!--.*?-->/s', '', (string) @file_get_contents($file)) : '';

    // PHPUnit writes one log of each kind, so one that the project asks for is copied instead.
    $stem = sprintf('%s/%s.%.0f.%d', $folder, $classes ? 'pest' : 'phpunit', microtime(true) * 1000, getmypid());
    $written = $file ? (string) @file_get_contents($file) : '';
    if (preg_grep('/^--stop-on-/', $words) || preg_match('/\bstopOn\w+\s*=\s*["\'](true|1)/', $written)) {
        @touch("$stem.stops");
    }
    preg_match_all('/\bfailOn\w+(?=\s*=\s*["\'](?:true|1))/', $written, $found);
    if ($strict = array_merge($found[0], preg_grep('/^--fail-on-/', $words))) {
        @file_put_contents("$stem.strict", implode(' ', $strict));
    }
    $copies = [];
    foreach ($program[1] === 'phpunit' ? ['junit', 'teamcity'] : ['junit'] as $kind) {
        $own = $option("--log-$kind");
        $element = "/<(?:$kind|log(?=[^>]*type=.$kind))\\s[^>]*?(?:outputFile|target)=[\"']([^\"']+)/";
        if ($own === null && preg_match($element, $settings, $found)) {
            $own = $absolute(html_entity_decode($found[1]), dirname($file));
        }
        if ($own === null) {
            array_splice($_SERVER['argv'], 1, 0, "--log-$kind=$stem.$kind");
        } else {
            $copies["$stem.$kind"] = $own;
        }
    }

    $account = static function () {
        if (!class_exists('PHPUnit\TestRunner\TestResult\Facade', false)) {
            return class_exists('PHPUnit\Framework\TestResult', false) ? [] : null;
        }
        $result = PHPUnit\TestRunner\TestResult\Facade::result();
        // A test with several events is one case in the log.
        $failed = $errors = [];
        foreach (array_merge($result->testErroredEvents(), $result->testFailedEvents()) as $event) {
            if (method_exists($event, 'testClassName')) {
                $name = "{$event->testClassName()}::{$event->calledMethod()->methodName()}";
                $errors[] = [
                    'name' => $name,
                    'file' => (new ReflectionClass($event->testClassName()))->getFileName(),
                    'message' => trim($event->throwable()->description()),
                    'trace' => $event->throwable()->stackTrace(),
                ];
            } else {
                $failed[$event->test()->id()] = true;
            }
        }
        foreach (array_merge([], ...array_values($result->testTriggeredPhpunitErrorEvents())) as $event) {
            $errors[] = ['name' => $event->test()->id(), 'file' => $event->test()->file(), 'message' => trim($event->message())];
        }
        $settings = PHPUnit\TextUI\Configuration\Registry::get();
        $warnings = method_exists($settings, 'failOnPhpunitWarning') && !$settings->failOnPhpunitWarning()
            ? []
            : array_merge($result->testRunnerTriggeredWarningEvents(), ...array_values($result->testTriggeredPhpunitWarningEvents()));
        return ['failed' => count($failed), 'errors' => $errors, 'warning' => $warnings ? $warnings[0]->message() : null];
    };
    // Code that runs after the tests can change the exit status, and may do so only when they have passed.
    $root = getcwd() . '/';
    $isExtended = preg_match('/<(listener|extension|bootstrap)\s/', $settings) || preg_grep('/^--extensions?\b/', $words);
    $hasLastWord = static function () use ($root, $isExtended) {
        foreach (get_included_files() as $file) {
            $isOwn = strpos($file, $root) === 0 && strpos($file, '/vendor/', strlen($root) - 1) === false && $file !== __FILE__;
            if ($isOwn && strpos((string) @file_get_contents($file), 'register_shutdown_function') !== false) {
                return true;
            }
        }
        return $isExtended || class_exists('Symfony\Bridge\PhpUnit\DeprecationErrorHandler', false);
    };

    $pid = getmypid();
    $started = time();
    register_shutdown_function(static function () use ($stem, $copies, $pid, $started, $account, $hasLastWord, $isParallel, $classes) {
        if (getmypid() !== $pid) {
            return;
        }
        $error = error_get_last();
        if ($error && $error['type'] & (E_ERROR | E_PARSE | E_COMPILE_ERROR)) {
            @file_put_contents("$stem.fatal", "{$error['message']} in {$error['file']}:{$error['line']}");
        }
        try {
            if ($classes) {
                @file_put_contents("$stem.classes", json_encode($classes(), JSON_PARTIAL_OUTPUT_ON_ERROR));
            }
            if (!$isParallel && ($known = $account()) !== null) {
                $known['has_last_word'] = $hasLastWord();
                @file_put_contents("$stem.account", json_encode($known, JSON_PARTIAL_OUTPUT_ON_ERROR));
            }
        } catch (Throwable $unknownVersion) {
            // Without an account, no failure is excused.
        }
        clearstatcache();
        foreach ($copies as $ours => $own) {
            if (is_file($own) && filemtime($own) >= $started) {
                @copy($own, $ours);
            }
        }
    });
})();
