<?php
// Pest's JUnit log has the names that it prints. This gives what that log lacks, for each class of tests.
return static function () {
    $prettifier = new PHPUnit\Logging\TestDox\NamePrettifier();
    $classes = [];
    foreach (get_declared_classes() as $name) {
        if (!is_subclass_of($name, 'PHPUnit\Framework\TestCase')) {
            continue;
        }
        $class = new ReflectionClass($name);
        // Pest makes a class of each file.
        $file = $class->getStaticProperties()['__filename'] ?? null;
        $known = ['file' => $file ?? $class->getFileName(), 'is_generated' => $file !== null];
        $known['is_focused'] = $file !== null && preg_match('/->only\(\s*\)/', php_strip_whitespace($file)) === 1;
        foreach ($file === null ? $class->getMethods(ReflectionMethod::IS_PUBLIC) : [] as $method) {
            if (!$method->isStatic() && strpos($method->class, 'PHPUnit\\') !== 0) {
                $known['methods'][$prettifier->prettifyTestMethodName($method->name)] = $method->name;
            }
        }
        $classes[preg_replace('/^P\\\\/', '', $name)] = $known;
    }
    $result = PHPUnit\TestRunner\TestResult\Facade::result();
    foreach (array_merge($result->testSkippedEvents(), $result->testMarkedIncompleteEvents()) as $event) {
        $name = preg_replace('/^P\\\\/', '', $event->test()->className());
        $reason = method_exists($event, 'message') ? $event->message() : $event->throwable()->message();
        $classes[$name]['reasons'][$event->test()->testDox()->prettifiedMethodName()] = $reason === '__TODO__' ? 'todo' : $reason;
    }
    return $classes;
};
