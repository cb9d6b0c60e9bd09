% Evaluated by every Erlang VM of a run, before its program. It loads the hook where that program is Mix.
Events = os:getenv("REGRESS_EVENTS"),
IsMix = lists:any(fun(Word) -> filename:basename(Word) =:= "mix" end, init:get_plain_arguments()),
catch Events =/= false andalso IsMix andalso begin
    {ok, _} = application:ensure_all_started(elixir),
    'Elixir.Code':eval_file(unicode:characters_to_binary(filename:join([filename:dirname(Events), "elixir", "hook.exs"])))
end.
