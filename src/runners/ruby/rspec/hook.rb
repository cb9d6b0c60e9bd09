# Reports RSpec's results. It is no formatter, since adding one turns the default one off.
require_relative 'regress_report'

module RegressRSpec
  class << self
    # The first reporter to start is the suite's. Any other belongs to a test.
    def notified(reporter, event, notification)
      start(reporter, notification.count) if event == :start && !@reporter
      return unless reporter.equal?(@reporter)

      case event
      when :example_passed, :example_failed, :example_pending then example(notification.example)
      when :dump_summary then tally(notification)
      when :close then close
      end
    rescue StandardError
      nil
    end

    def outside_examples(reporter, error, context)
      return if @reporter && !reporter.equal?(@reporter)

      @failed = true
      loading = context[/while loading (.+)\.$/, 1]
      file = loading && File.expand_path(loading)
      file = nil unless file && File.file?(file)
      line = file && [error.message, *error.backtrace].join("\n")[/#{Regexp.escape(file)}:(\d+)/, 1]
      write(event: 'test', name: loading || context.strip, file: file, line: line && line.to_i, outside_tests: true,
            **failures(error))
    rescue StandardError
      nil
    end

    def install
      RSpec::Core::Reporter.prepend(Listener)
    end

    private

    def start(reporter, count)
      @reporter = reporter
      @due = @left = count
      report
      focus(count)
    end

    def tally(summary)
      outside = summary.respond_to?(:errors_outside_of_examples_count) ? summary.errors_outside_of_examples_count : 0
      write(event: 'tally', tests: @due, failed: summary.failure_count + outside)
      write(event: 'failure_status', code: ::RSpec.configuration.failure_exit_code)
    end

    def close
      write(event: 'stops') if @left > 0
      report.note_hidden_checks(RSpec.configuration.files_to_run) if @failed
      write(event: 'fault', what: "RSpec was ended by #{$!.class}") if @failed && $!
      write(event: 'end') if @left <= 0 || (@failed && !$!)
    end

    def focus(count)
      return unless RSpec.configuration.inclusion_filter.rules[:focus]

      examples = RSpec.world.all_examples
      focused = examples.select { |example| example.metadata[:focus] }
      return if focused.empty? || examples.size <= [count, focused.size].max

      write(event: 'focused', at: File.expand_path(focused.first.location))
    end

    def example(example)
      @left -= 1
      result = example.execution_result
      file, line = example.location_rerun_argument.match(/\A(.*):(\d+)\z/).captures
      details = case result.status
                when :passed then ::RSpec.configuration.dry_run? ? { status: 'skip', message: 'dry run' } : { status: 'pass' }
                when :pending then { status: 'skip', message: result.pending_message.to_s.sub('No reason given', '') }
                else { status: 'fail', **failures(result.exception) }
                end
      @failed = true if details[:status] == 'fail'
      write(event: 'fault', what: 'a `before(:context)` hook kept examples from running') if held_back?(result.exception)
      # A description that the matcher supplies is not known before the example runs.
      id = example.id[/\[[\d:]+\]\z/] if example.metadata[:description_args].empty?
      write(event: 'test', name: example.full_description, selector: id, file: RegressReport.path(file),
            line: line.to_i, ms: (result.run_time.to_f * 1000).round(3), **details)
    end

    # RSpec gives the hook's error to each example of the group, and runs none.
    def held_back?(error)
      error && Array(error.backtrace).any? { |frame| frame.include?('run_before_context_hooks') }
    end

    def failures(error)
      first, *later = leaves(error).map { |one| { message: message(one), trace: Array(one.backtrace).join("\n") } }
      first.merge(later_failures: later)
    end

    # `aggregate_failures` and `after` hooks wrap several errors in one.
    def leaves(error)
      inner = error.respond_to?(:all_exceptions) ? error.all_exceptions : []
      inner.empty? ? [error] : inner.flat_map { |one| leaves(one) }
    end

    def message(error)
      own = report.text(error.class.name.to_s.start_with?('RSpec') ? error.message : "#{error.class}: #{error.message}").strip
      error.cause ? "#{own}\nCaused by: #{message(error.cause)}" : own
    end

    def report
      @report ||= RegressReport.new('rspec')
    end

    def write(fields)
      report.write(fields)
    end
  end

  module Listener
    def notify(event, notification)
      RegressRSpec.notified(self, event, notification)
      super
    end

    def notify_non_example_exception(error, context)
      RegressRSpec.outside_examples(self, error, context)
      super
    end
  end

  RegressReport.after('rspec/core/reporter.rb', -> { defined?(RSpec::Core::Reporter) }) { install }
end
