# Reports ExUnit's results, as JSON lines. It is no formatter, since a project may replace the list of those.
# It has the VM trace the calls by which ExUnit tells its formatters.
defmodule RegressExUnit do
  @probe Path.dirname(__DIR__)
  @events [suite_started: 2, suite_finished: 2, test_finished: 2, module_finished: 2, max_failures_reached: 1]

  def start do
    tracer = spawn(fn -> listen(nil) end)
    {:module, _} = Code.ensure_loaded(ExUnit.EventManager)
    {:module, _} = Code.ensure_loaded(ExUnit.RunnerStats)
    for {name, arity} <- @events, do: :erlang.trace_pattern({ExUnit.EventManager, name, arity}, true, meta: tracer)
    :erlang.trace_pattern({ExUnit.RunnerStats, :stats, 1}, [{:_, [], [{:return_trace}]}], meta: tracer)
    # Any other task may start a Mix of its own for the tests.
    task = :init.get_plain_arguments() |> Enum.drop_while(&(Path.basename(&1) != "mix")) |> Enum.at(1)
    if task == ~c"test", do: call(tracer, :open)
    System.at_exit(fn _status -> call(tracer, :exit) end)
  end

  # Returns once the tracer has dealt with all that came before.
  defp call(tracer, request) do
    delivered = :erlang.trace_delivered(:all)
    receive do: ({:trace_delivered, :all, ^delivered} -> :ok)
    monitor = Process.monitor(tracer)
    send(tracer, {request, self(), monitor})

    receive do
      ^monitor -> Process.demonitor(monitor, [:flush])
      {:DOWN, ^monitor, _, _, _} -> :ok
    end
  end

  defp listen(report) do
    receive do
      {:trace_ts, _, :call, {ExUnit.EventManager, event, [_ | details]}, _} ->
        listen(heard(event, details, report))

      {:trace_ts, _, :return_from, _, stats, _} ->
        listen(tally(stats, report))

      {request, from, monitor} ->
        report = requested(request, report)
        send(from, monitor)
        listen(report)

      _ ->
        listen(report)
    end
  end

  defp requested(:open, nil), do: open()

  # No suite has started: there was none, or it did not compile.
  defp requested(:exit, %{phase: :open} = report) do
    File.rm(report.path)
    nil
  end

  defp requested(_, report), do: report

  defp open do
    path = Path.join([@probe, "events", "mix.#{System.os_time(:microsecond)}.#{System.pid()}.jsonl"])
    withdraw()
    %{path: path, log: File.open!(path, [:append, :binary, :raw]), phase: :open, outside: 0, failed: 0}
  end

  # An umbrella project runs one suite for each of its applications.
  defp heard(:suite_started, [options], report) do
    report = if match?(%{phase: :open}, report), do: report, else: open()
    write(%{report | phase: :running}, event: "failure_status", code: options[:exit_status] || 2)
  end

  defp heard(_, _, nil), do: nil
  defp heard(:max_failures_reached, _, report), do: write(report, event: "stops")

  defp heard(:suite_finished, _, report) do
    if report.failed + report.outside > 0, do: write(report, event: "final_check", what: "what Mix does after the tests")
    write(%{report | phase: :ended}, event: "end")
  end

  defp heard(:module_finished, [%{state: {:failed, failures}} = module], report) do
    file = Map.get(module, :file)
    write(report, [event: "test", name: inspect(module.name), file: file, outside_tests: true] ++ failure(failures))
    %{report | outside: report.outside + 1}
  end

  defp heard(:module_finished, _, report), do: report
  defp heard(:test_finished, [%{state: {:excluded, _}}], report), do: report

  defp heard(:test_finished, [test], report) do
    outcome =
      case test.state do
        nil -> [status: "pass"]
        {:skipped, _} -> [status: "skip", message: if(is_binary(test.tags[:skip]), do: test.tags[:skip])]
        {:invalid, _} -> [status: "skip", message: "its `setup_all` has failed"]
        {:failed, failures} -> [status: "fail"] ++ failure(failures)
      end

    parameters = Map.get(test, :parameters) || %{}
    variant = if parameters != %{}, do: inspect(parameters)
    place = [file: test.tags[:file], line: test.tags[:line], ms: test.time / 1000]
    write(report, [event: "test", name: "#{test.name} (#{inspect(test.module)})", selector: "#{test.name}", variant: variant] ++ place ++ outcome)
    %{report | failed: report.failed + if(outcome[:status] == "fail", do: 1, else: 0)}
  end

  defp tally(%{total: total, failures: failures} = stats, %{phase: :ended} = report) do
    write(report, event: "tally", tests: total - Map.get(stats, :excluded, 0), failed: failures)
  end

  defp tally(_, report), do: report

  defp failure(failures) do
    [first | later] = for {kind, reason, stack} <- failures, do: [message: message(kind, reason, stack), trace: trace(stack)]
    first ++ [later_failures: later]
  end

  defp message(:error, %{__struct__: ExUnit.AssertionError} = error, _), do: String.trim(Exception.message(error))
  defp message(kind, reason, stack), do: kind |> Exception.format_banner(reason, stack) |> String.replace_prefix("** ", "")

  defp trace(stack), do: Enum.map_join(stack, "\n", &Exception.format_stacktrace_entry/1)

  # Gives tests the variables that they would have had.
  defp withdraw do
    for [name, text, separator, earlier] <- @probe |> Path.join("additions") |> File.read!() |> String.split("\0") |> Enum.chunk_every(4),
        value = System.get_env(name) do
      cond do
        value == text and earlier == "" -> System.delete_env(name)
        value == text -> System.put_env(name, String.replace_prefix(earlier, "=", ""))
        separator != "" -> System.put_env(name, String.replace(value, if(byte_size(earlier) > 1, do: text <> separator, else: text), ""))
        true -> :ok
      end
    end

    System.delete_env("REGRESS_EVENTS")
  end

  defp write(report, fields) do
    :file.write(report.log, [json(fields), "\n"])
    report
  end

  defp json([{_, _} | _] = fields), do: ["{", Enum.intersperse(for({key, value} <- fields, value != nil, do: ["\"#{key}\":", json(value)]), ","), "}"]
  defp json(items) when is_list(items), do: ["[", Enum.intersperse(Enum.map(items, &json/1), ","), "]"]
  defp json(text) when is_binary(text), do: ["\"", Enum.map(String.codepoints(text), &escaped/1), "\""]
  defp json(value), do: to_string(value)

  defp escaped(<<code>>) when code < 32 or code in [?", ?\\], do: "\\u00" <> Base.encode16(<<code>>)
  defp escaped(character), do: if(String.valid?(character), do: character, else: "\uFFFD")
end

RegressExUnit.start()
