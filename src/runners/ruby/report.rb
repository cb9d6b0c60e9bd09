# Writes the results of one start of a runner for regress, as JSON lines.
# It requires nothing: a gem that is loaded before Bundler may be the wrong version.
class RegressReport
  # The folder in which the runner has started. A test may leave it.
  def self.root
    @root ||= Dir.pwd
  end

  def self.path(file)
    File.expand_path(file, root)
  end

  # Whether `file` belongs to the project, and to no gem.
  def self.own?(file)
    path(file).start_with?("#{root}/") && !path(file).start_with?("#{__dir__}/", *(defined?(Gem) ? Gem.path : []))
  end

  # Calls the block once `is_loaded` holds at the end of a class or module in `file`.
  def self.after(file, is_loaded)
    return unless ENV['REGRESS_EVENTS']
    return yield if is_loaded.call

    TracePoint.new(:end) do |trace|
      next unless trace.path.end_with?(file) && is_loaded.call

      trace.disable
      yield
    end.enable
  end

  # From here on, any runner that starts was started by a test.
  def initialize(runner)
    name = "#{runner}.#{Process.clock_gettime(Process::CLOCK_REALTIME, :millisecond)}.#{Process.pid}.jsonl"
    @log = File.open(File.join(ENV.fetch('REGRESS_EVENTS'), name), 'ab')
    @log.sync = true
    @pid = Process.pid
    RegressReport.root
    withdraw(ENV)
    # Bundler gives these to a process that a test starts outside the bundle.
    withdraw(Bundler::ORIGINAL_ENV) if defined?(Bundler::ORIGINAL_ENV) && !Bundler::ORIGINAL_ENV.frozen?
  end

  # A test may fork.
  def write(fields)
    @log.write("#{json(fields)}\n") if Process.pid == @pid
  end

  # Notes what has its say after failed tests, and so goes unseen. `files` were loaded, but not required.
  def note_hidden_checks(files)
    write(event: 'fault', what: 'a coverage threshold went unchecked') if coverage_threshold?
    write(event: 'final_check', what: 'what `at_exit` does after the tests') if own_exit_handler?(files)
  end

  def text(value)
    value.to_s.dup.force_encoding('UTF-8').scrub
  end

  private

  def own_exit_handler?(files)
    ($LOADED_FEATURES + files.map { |file| RegressReport.path(file) }).any? do |file|
      RegressReport.own?(file) && File.file?(file) && File.binread(file) =~ /\b(at_exit|after_run)\b|^\s*END\s*\{/
    end
  end

  # SimpleCov checks none after a failure.
  def coverage_threshold?
    return false unless defined?(SimpleCov)

    %i[minimum_coverage minimum_coverage_by_file maximum_coverage_drop].any? do |name|
      SimpleCov.respond_to?(name) && SimpleCov.send(name) != {}
    end
  end

  # Gives tests the variables that they would have had.
  def withdraw(variables)
    File.binread(File.join(__dir__, 'additions')).split("\0", -1).each_slice(4) do |own, text, separator, earlier|
      [own, "BUNDLER_ORIG_#{own}"].each do |name|
        next unless earlier && variables[name]

        value = variables[name].b
        next variables.delete(name) if value == text && earlier.empty?
        next variables[name] = earlier[1..-1] if value == text

        variables[name] = value.sub(earlier.size > 1 ? text + separator : text, '') unless separator.empty?
      end
    end
  rescue StandardError
    nil
  ensure
    variables.delete('REGRESS_EVENTS')
  end

  def json(value)
    return "[#{value.map { |item| json(item) }.join(',')}]" if value.is_a?(Array)
    return "{#{value.compact.map { |key, item| "\"#{key}\":#{json(item)}" }.join(',')}}" if value.is_a?(Hash)
    return value.to_s unless value.is_a?(String)

    "\"#{text(value).gsub(/["\\\x00-\x1f]/) { |character| format('\\u%04x', character.ord) }}\""
  end
end
