# Reports Minitest's results. It listens in on the outermost reporter, since plugins replace those inside it.
require_relative 'regress_report'

module RegressMinitest
  TEST_FILE = %r{^(.*(?:_test|_spec|/test_[^/:]*)\.rb):(\d+)}.freeze

  class << self
    def install
      @pid = Process.pid
      Minitest.singleton_class.prepend(Runs)
      Minitest::CompositeReporter.prepend(Listener)
      # Minitest runs in a later `at_exit`, which does nothing after an error.
      at_exit { quietly { load_failed($!) if $! && Process.pid == @pid } }
    end

    # Only the first run is the suite's.
    def run
      return yield unless ENV['REGRESS_EVENTS']

      quietly { open($!) }
      begin
        yield.tap { quietly { close } }
      rescue StandardError, ScriptError => e
        quietly { @reporter ? @report.write(event: 'fault', what: "Minitest was ended by #{e.class}") : outside(e) }
        raise
      end
    end

    def started(reporter)
      return if @reporter || !@report

      @reporter = reporter
      Minitest.parallel_executor.singleton_class.prepend(Queue) if Minitest.parallel_executor
    end

    # The workers of Rails tell nothing of a test until it has ended.
    def expect(reporter, klass, name)
      @lock.synchronize { @due[[klass.name, name]] = klass if @due[[klass.name, name]].nil? } if reporter.equal?(@reporter)
    end

    def record(reporter, result)
      @lock.synchronize { test(result) } if reporter.equal?(@reporter)
    end

    def handed_out(reporter)
      @is_handed_out = true if reporter.equal?(@reporter)
    end

    # Rake's pattern may match no file, and tests may be defined without `minitest/autorun`. Both exit 0.
    def note_idle_run(arguments)
      is_loader = $0.end_with?('/rake_test_loader.rb')
      return unless ENV['REGRESS_EVENTS'] && (is_loader || "/#{$0}:1" =~ TEST_FILE)

      has_tests = defined?(Minitest::Test) && Minitest::Runnable.runnables.any? { |klass| klass.methods_matching(/\Atest_/).any? }
      has_no_file = is_loader && arguments.all? { |word| word.start_with?('-') }
      RegressReport.new('minitest').write(event: 'end') if has_tests || has_no_file
    end

    def quietly
      yield
    rescue StandardError
      nil
    end

    private

    def open(ending)
      @report = RegressReport.new($0 =~ /(\A|\/)rails\z/ ? 'rails' : 'minitest')
      @lock = Mutex.new
      @due = {}
      @ended = @failed = 0
      # After an `exit 0` in a test file, Minitest runs what was loaded before it.
      @report.write(event: 'aborted') if ending.is_a?(SystemExit) && place(ending)
    end

    def load_failed(error)
      return unless ENV['REGRESS_EVENTS'] && !error.is_a?(SystemExit) && place(error)

      open(nil)
      outside(error)
    end

    # The file and line of the test file that `error` comes from.
    def place(error)
      places = [*error.message.lines.first, *error.backtrace].join("\n").scan(TEST_FILE)
      places.find { |file, _| RegressReport.own?(file) }
    end

    def outside(error)
      file, line = place(error)
      file &&= RegressReport.path(file)
      @report.write(event: 'test', name: file ? file.sub("#{Dir.pwd}/", '') : 'loading tests', file: file, line: line&.to_i,
                    outside_tests: true, **failure(error))
      @report.write(event: 'end')
    end

    def close
      summary = @reporter.reporters.grep(Minitest::StatisticsReporter).first
      counted = summary ? summary.results.count { |result| !result.skipped? } : @failed
      is_whole = @is_handed_out && @ended >= @due.size
      focus
      @report.write(event: 'tally', tests: @due.size, failed: counted)
      @report.write(event: 'stops') unless is_whole
      @report.note_hidden_checks([$0]) if @failed > 0
      @report.write(event: 'end') if is_whole || @failed > 0
    end

    # The `focus` of the gem minitest-focus.
    def focus
      names = Minitest::Test.class_variable_defined?(:@@filtered_names) ? Minitest::Test.class_variable_get(:@@filtered_names) : []
      is_held_back = -> { Minitest::Runnable.runnables.sum { |klass| klass.methods_matching(/\Atest_/).size } > @ended }
      @report.write(event: 'focused', at: @last_place) if @last_place && !names.empty? && @ended <= names.size && is_held_back.call
    end

    def test(result)
      class_name = result.respond_to?(:klass) ? result.klass : result.class.name
      file, line = location(result, @due[[class_name, result.name]])
      @last_place = file && "#{file}:#{line}"
      failures = result.failures.reject { |one| one.is_a?(Minitest::Skip) }
      first, *later = failures.map { |one| failure(one.is_a?(Minitest::UnexpectedError) ? one.error : one) }
      @ended += 1
      @failed += 1 if first
      outcome = if first then first.merge(later_failures: later)
                elsif result.skipped? then { status: 'skip', message: result.failure.message.sub('Skipped, no message given', '') }
                else { status: 'pass' }
                end
      # The number of a spec changes with the specs before it.
      name = "#{class_name}##{result.name.to_s.sub(/\Atest_\d{4}_/, 'test_')}"
      @report.write(event: 'test', name: name, file: file, line: line, ms: (result.time.to_f * 1000).round(3), **outcome)
    end

    # An inherited test runs when the file of its class is loaded.
    def location(result, klass)
      file, line = result.source_location
      is_own = !klass.is_a?(Class) || (klass.instance_method(result.name).owner == klass && RegressReport.own?(file))
      file, line = quietly { Object.const_source_location(klass.to_s) } || [file, line] unless is_own
      file && File.file?(RegressReport.path(file)) ? [RegressReport.path(file), line] : []
    end

    def failure(error)
      is_assertion = error.is_a?(Minitest::Assertion)
      { status: is_assertion ? 'fail' : 'error', message: message(error, is_assertion),
        trace: Minitest.filter_backtrace(Array(error.backtrace)).grep_v(/\A#{Regexp.escape(__dir__)}/).join("\n") }
    end

    def message(error, is_assertion)
      own = @report.text(is_assertion ? error.message : "#{error.class}: #{error.message}").strip
      error.cause && !error.cause.is_a?(SystemExit) ? "#{own}\nCaused by: #{message(error.cause, false)}" : own
    end
  end

  module Runs
    def run(*)
      RegressMinitest.run { super }
    end

    # An interrupt, as of `--fail-fast`, does not return from the method that goes through all tests.
    def self.prepended(_)
      name = Minitest.respond_to?(:run_all_suites) ? :run_all_suites : :__run
      define_method(name) { |reporter, *rest| super(reporter, *rest).tap { RegressMinitest.handed_out(reporter) } }
    end
  end

  module Listener
    def start
      RegressMinitest.quietly { RegressMinitest.started(self) }
      super
    end

    def prerecord(klass, name)
      RegressMinitest.quietly { RegressMinitest.expect(self, klass, name) }
      super
    end

    def record(result)
      RegressMinitest.quietly { RegressMinitest.record(self, result) }
      super
    end
  end

  module Queue
    def <<(work)
      RegressMinitest.quietly { RegressMinitest.expect(work[2], work[0], work[1]) }
      super
    end
  end

  pid, arguments = Process.pid, ARGV.dup
  at_exit { quietly { note_idle_run(arguments) } if !$! && Process.pid == pid }
  RegressReport.after('/minitest.rb', -> { defined?(Minitest::CompositeReporter) }) { install }
end
