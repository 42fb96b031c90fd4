SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
CREATE FUNCTION public.mortise_charge(of_run bigint, of_scope bytea, meter_name bytea, charge_key bytea, share bigint, most bigint, lasts_ms bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
  own mortise_meters;
  ends timestamptz := now() + lasts_ms * interval '1 ms';
BEGIN
  INSERT INTO mortise_meters AS known (total, expires, scope, name) VALUES (0, ends, of_scope, meter_name)
    ON CONFLICT (scope, name) DO UPDATE SET expires = greatest(known.expires, ends)
    RETURNING * INTO own;
  WITH gone AS (DELETE FROM mortise_charges WHERE meter = own.number AND expires <= now() RETURNING amount)
    SELECT own.total - coalesce(sum(amount), 0) INTO own.total FROM gone;
  INSERT INTO mortise_charges VALUES (own.number, of_run, share, ends, charge_key) ON CONFLICT DO NOTHING;
  IF FOUND THEN
    own.total := own.total + share;
    IF own.total > most THEN RAISE 'a quota is used up' USING ERRCODE = 'MQ001'; END IF;
  END IF;
  UPDATE mortise_meters SET total = own.total WHERE number = own.number;
END $$;
CREATE FUNCTION public.mortise_tally() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO mortise_tallies AS tally
    VALUES (coalesce(new.agent, old.agent), coalesce(new.kind, old.kind),
            coalesce(new.run, old.run) % 16, coalesce(new.calls, -old.calls))
    ON CONFLICT (agent, kind, shard) DO UPDATE SET calls = tally.calls + excluded.calls;
  RETURN NULL;
END $$;
CREATE TABLE public.mortise_blobs (
    run bigint NOT NULL,
    name bytea NOT NULL,
    bytes bytea NOT NULL
);
CREATE TABLE public.mortise_charges (
    meter bigint NOT NULL,
    run bigint NOT NULL,
    amount bigint NOT NULL,
    expires timestamp with time zone NOT NULL,
    key bytea NOT NULL
);
CREATE TABLE public.mortise_entries (
    run bigint NOT NULL,
    "position" bigint NOT NULL,
    "time" bigint NOT NULL,
    key bytea NOT NULL,
    kind bytea NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE public.mortise_format (
    version bigint NOT NULL
);
CREATE TABLE public.mortise_hosts (
    number bigint NOT NULL,
    expires timestamp with time zone NOT NULL
);
ALTER TABLE public.mortise_hosts ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.mortise_hosts_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.mortise_meters (
    number bigint NOT NULL,
    total bigint NOT NULL,
    expires timestamp with time zone NOT NULL,
    scope bytea NOT NULL,
    name bytea NOT NULL
);
ALTER TABLE public.mortise_meters ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.mortise_meters_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.mortise_notes (
    number bigint NOT NULL,
    "time" bigint NOT NULL,
    scope bytea NOT NULL,
    owner bytea NOT NULL,
    key bytea NOT NULL,
    value bytea NOT NULL
);
ALTER TABLE public.mortise_notes ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.mortise_notes_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.mortise_outbox (
    run bigint NOT NULL,
    epoch bigint NOT NULL,
    tries bigint NOT NULL,
    due timestamp with time zone NOT NULL,
    agent bytea NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE public.mortise_posts (
    run bigint NOT NULL,
    "position" bigint NOT NULL,
    text bytea NOT NULL
);
CREATE TABLE public.mortise_runs (
    number bigint NOT NULL,
    epoch bigint NOT NULL,
    owner bigint NOT NULL,
    ticket bigint NOT NULL,
    length bigint NOT NULL,
    created bigint NOT NULL,
    updated bigint NOT NULL,
    status text NOT NULL,
    id bytea NOT NULL,
    scope bytea NOT NULL,
    agent bytea NOT NULL,
    conversation bytea NOT NULL,
    manifest bytea NOT NULL,
    start bytea NOT NULL,
    outcome bytea NOT NULL,
    posts bigint DEFAULT 0 NOT NULL,
    brief_start bytea,
    brief_outcome bytea
);
ALTER TABLE public.mortise_runs ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.mortise_runs_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.mortise_tallies (
    agent bytea NOT NULL,
    kind bytea NOT NULL,
    shard bigint NOT NULL,
    calls bigint NOT NULL
);
CREATE TABLE public.mortise_waits (
    run bigint NOT NULL,
    kind bytea NOT NULL,
    calls bigint NOT NULL,
    agent bytea NOT NULL,
    since bigint NOT NULL,
    expires bigint
);
INSERT INTO public.mortise_blobs VALUES (12, 'a1', 'Write well.\012');
INSERT INTO public.mortise_charges VALUES (1, 13, 1000000, '2027-01-01 09:06:48.372194+00', '1.0/1.0 0');
INSERT INTO public.mortise_entries VALUES (1, 0, 1798708007072, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"remembr","arguments":"{}"}],"usage":{"input_tokens":711,"output_tokens":3}}');
INSERT INTO public.mortise_entries VALUES (1, 1, 1798708007073, '1.0', 'result', '{"tool":"remembr","asked":"{}","text":"Error: remembr was not run: there is no such tool. Did you mean remember?","failed":true,"reason":"unknown_tool","correction":true}');
INSERT INTO public.mortise_entries VALUES (1, 2, 1798708007074, '2.0', 'reply', '{"calls":[{"id":"EQVnPLXMA","name":"remember","arguments":"{''fact'': ''Ann drinks green tea.''}"}],"usage":{"input_tokens":777,"output_tokens":11}}');
INSERT INTO public.mortise_entries VALUES (1, 3, 1798708007075, '3.0', 'intent', '{"tool":"remember","asked":"{''fact'': ''Ann drinks green tea.''}","repairs":["read single quotes"],"admitted":true,"arguments":{"fact":"Ann drinks green tea."}}');
INSERT INTO public.mortise_entries VALUES (1, 4, 1798708007076, '3.0', 'result', '{"tool":"remember","text":"Remembered as fact-f14662b4ed.","ran":true,"ms":1,"handle":1}');
INSERT INTO public.mortise_entries VALUES (1, 5, 1798708007077, '4.0', 'reply', '{"text":"Noted.","usage":{"input_tokens":841,"output_tokens":2}}');
INSERT INTO public.mortise_entries VALUES (2, 0, 1798708007161, '0.0', 'reply', '{"calls":[{"id":"EQVnPLXMA","name":"transferMoney","arguments":"{\\"from\\":\\"Ann\\",\\"to\\":\\"Bo\\",\\"dollars\\":99}"}],"usage":{"input_tokens":794,"output_tokens":13}}');
INSERT INTO public.mortise_entries VALUES (2, 1, 1798708007162, '1.0', 'pending', '{"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":99},"pending":{"id":"1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":99}}}');
INSERT INTO public.mortise_entries VALUES (2, 2, 1798708007218, '1.0', 'decision', '{"tool":"transferMoney","verdict":"edit","value":{"from":"Ann","to":"Bo","dollars":10},"by":"root"}');
INSERT INTO public.mortise_entries VALUES (2, 3, 1798708007233, '1.0', 'intent', '{"tool":"transferMoney"}');
INSERT INTO public.mortise_entries VALUES (2, 4, 1798708007235, '1.0', 'result', '{"tool":"transferMoney","edited":true,"text":"Sent $10 from Ann to Bo.\\n(A person changed the arguments. It ran with: {\\"from\\":\\"Ann\\",\\"to\\":\\"Bo\\",\\"dollars\\":10})","value":"Sent $10 from Ann to Bo.","ran":true,"ms":2,"handle":2}');
INSERT INTO public.mortise_entries VALUES (2, 5, 1798708007236, '2.0', 'reply', '{"text":"Paid.","usage":{"input_tokens":885,"output_tokens":2}}');
INSERT INTO public.mortise_entries VALUES (3, 0, 1798708007302, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"transferMoney","arguments":"{\\"from\\":\\"Ann\\",\\"to\\":\\"Bo\\",\\"dollars\\":20}"}],"usage":{"input_tokens":712,"output_tokens":13}}');
INSERT INTO public.mortise_entries VALUES (3, 1, 1798708007303, '1.0', 'pending', '{"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":20},"pending":{"id":"1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":20}}}');
INSERT INTO public.mortise_entries VALUES (3, 2, 1798708007356, '1.0', 'decision', '{"tool":"transferMoney","verdict":"approve","value":null,"by":"root"}');
INSERT INTO public.mortise_entries VALUES (3, 3, 1798708007369, '1.0', 'intent', '{"tool":"transferMoney"}');
INSERT INTO public.mortise_entries VALUES (3, 4, 1798708007371, '1.0', 'result', '{"tool":"transferMoney","text":"Sent $20 from Ann to Bo.","ran":true,"ms":2,"handle":1}');
INSERT INTO public.mortise_entries VALUES (3, 5, 1798708007372, '2.0', 'reply', '{"calls":[{"id":"EQVnPLXMA","name":"transferMoney","arguments":"{\\"from\\":\\"Ann\\",\\"to\\":\\"Bo\\",\\"dollars\\":40}"}],"usage":{"input_tokens":779,"output_tokens":13}}');
INSERT INTO public.mortise_entries VALUES (3, 6, 1798708007372, '3.0', 'pending', '{"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":40},"pending":{"id":"3.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":40}}}');
INSERT INTO public.mortise_entries VALUES (4, 0, 1798708007436, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"searchDocuments","arguments":"{\\"query\\":\\"Sundays\\"}"}],"usage":{"input_tokens":790,"output_tokens":9}}');
INSERT INTO public.mortise_entries VALUES (4, 1, 1798708007438, '1.0', 'intent', '{"tool":"searchDocuments","admitted":true,"arguments":{"query":"Sundays"}}');
INSERT INTO public.mortise_entries VALUES (4, 2, 1798708007440, '1.0', 'result', '{"tool":"searchDocuments","text":"[1] Sundays (handbook/hours.jsonl#sunday)\\nThe workshop is closed on Sundays.","ran":true,"ms":2,"handle":1}');
INSERT INTO public.mortise_entries VALUES (4, 3, 1798708007441, '2.0', 'reply', '{"calls":[{"id":"EQVnPLXMA","name":"askUser","arguments":"{\\"question\\":\\"Which day?\\"}"}],"usage":{"input_tokens":864,"output_tokens":8}}');
INSERT INTO public.mortise_entries VALUES (4, 4, 1798708007441, '3.0', 'pending', '{"tool":"askUser","admitted":true,"arguments":{"question":"Which day?"},"pending":{"id":"3.0","kind":"question","tool":"askUser","arguments":{"question":"Which day?"},"question":"Which day?"}}');
INSERT INTO public.mortise_entries VALUES (5, 0, 1798708007526, 'tools', 'tools', '{"tools":["weigh"]}');
INSERT INTO public.mortise_entries VALUES (5, 1, 1798708007528, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"weigh","arguments":"{}"}],"usage":{"input_tokens":217,"output_tokens":2},"time_used":2}');
INSERT INTO public.mortise_entries VALUES (5, 2, 1798708007529, '1.0', 'pending', '{"tool":"weigh","admitted":true,"arguments":{},"pending":{"id":"1.0","kind":"external","tool":"weigh","arguments":{}},"time_used":2}');
INSERT INTO public.mortise_entries VALUES (6, 0, 1798708007615, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"ship","arguments":"{}"}],"usage":{"input_tokens":710,"output_tokens":2}}');
INSERT INTO public.mortise_entries VALUES (6, 1, 1798708007617, '1.0', 'intent', '{"tool":"ship","admitted":true,"arguments":{}}');
INSERT INTO public.mortise_entries VALUES (6, 2, 1798708007639, '1.0', 'pending', '{"tool":"ship","pending":{"id":"1.0","kind":"unknown_outcome","tool":"ship","arguments":{},"reason":"it timed out after 20ms"}}');
INSERT INTO public.mortise_entries VALUES (7, 0, 1798708007725, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"clerk","arguments":"{\\"task\\":\\"Pay.\\"}"}],"usage":{"input_tokens":791,"output_tokens":5}}');
INSERT INTO public.mortise_entries VALUES (7, 1, 1798708007727, '1.0', 'intent', '{"tool":"clerk","admitted":true,"arguments":{"task":"Pay."}}');
INSERT INTO public.mortise_entries VALUES (7, 2, 1798708007728, '1.0/0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"transferMoney","arguments":"{\\"from\\":\\"Cy\\",\\"to\\":\\"Di\\",\\"dollars\\":1}"}],"usage":{"input_tokens":182,"output_tokens":12},"agent":"clerk"}');
INSERT INTO public.mortise_entries VALUES (7, 3, 1798708007728, '1.0/1.0', 'pending', '{"tool":"transferMoney","agent":"clerk","admitted":true,"arguments":{"from":"Cy","to":"Di","dollars":1},"pending":{"id":"1.0/1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Cy","to":"Di","dollars":1}}}');
INSERT INTO public.mortise_entries VALUES (8, 0, 1798708007811, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"nap","arguments":"{}"}],"usage":{"input_tokens":710,"output_tokens":2}}');
INSERT INTO public.mortise_entries VALUES (8, 1, 1798708007813, '1.0', 'intent', '{"tool":"nap","admitted":true,"arguments":{}}');
INSERT INTO public.mortise_entries VALUES (9, 0, 1798708007902, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"weigh","arguments":"{}"}],"usage":{"input_tokens":733,"output_tokens":2}}');
INSERT INTO public.mortise_entries VALUES (9, 1, 1798708007904, '1.0', 'pending', '{"tool":"weigh","admitted":true,"arguments":{},"pending":{"id":"1.0","kind":"external","tool":"weigh","arguments":{}}}');
INSERT INTO public.mortise_entries VALUES (9, 2, 1798708007959, '1.0', 'decision', '{"tool":"weigh","verdict":"deny","value":"Not now.","by":"root"}');
INSERT INTO public.mortise_entries VALUES (9, 3, 1798708007972, '1.0', 'result', '{"tool":"weigh","text":"Error: weigh ran and failed: Not now.","ran":true,"failed":true,"detail":"Not now."}');
INSERT INTO public.mortise_entries VALUES (9, 4, 1798708007974, '2.0', 'reply', '{"text":"Three.","usage":{"input_tokens":790,"output_tokens":2},"refused":"Error: your answer is invalid.\\n- not valid JSON: unexpected `T` (line 1, column 1)\\nAnswer again with only JSON of: { n: integer }","correction":true}');
INSERT INTO public.mortise_entries VALUES (9, 5, 1798708007974, '2.0', 'reply', '{"text":"{\\"n\\": 3}","usage":{"input_tokens":840,"output_tokens":2},"value":{"n":3}}');
INSERT INTO public.mortise_entries VALUES (10, 0, 1798708008037, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"listAccounts","arguments":"{}"}],"usage":{"input_tokens":712,"output_tokens":4}}');
INSERT INTO public.mortise_entries VALUES (10, 1, 1798708008039, '1.0', 'intent', '{"tool":"listAccounts","admitted":true,"arguments":{}}');
INSERT INTO public.mortise_entries VALUES (10, 2, 1798708008041, '1.0', 'result', '{"tool":"listAccounts","text":"[{\\"name\\":\\"Ann\\",\\"dollars\\":100},{\\"name\\":\\"Bo\\",\\"dollars\\":0}]","json":true,"ran":true,"ms":1,"handle":1}');
INSERT INTO public.mortise_entries VALUES (10, 3, 1798708008042, 'last', 'reply', '{"text":"That is all.","usage":{"input_tokens":187,"output_tokens":3}}');
INSERT INTO public.mortise_entries VALUES (11, 0, 1798708008116, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"listAccounts","arguments":"{}"}],"usage":{"input_tokens":712,"output_tokens":4}}');
INSERT INTO public.mortise_entries VALUES (11, 1, 1798708008118, '1.0', 'intent', '{"tool":"listAccounts","admitted":true,"arguments":{}}');
INSERT INTO public.mortise_entries VALUES (11, 2, 1798708008119, '1.0', 'result', '{"tool":"listAccounts","text":"[{\\"name\\":\\"Ann\\",\\"dollars\\":100},{\\"name\\":\\"Bo\\",\\"dollars\\":0}]","json":true,"ran":true,"ms":1,"handle":1}');
INSERT INTO public.mortise_entries VALUES (11, 3, 1798708008120, '2.0', 'failure', '{"error":"the run needs reply 2 of the scripted model, whose script has 1; add to `replies`"}');
INSERT INTO public.mortise_entries VALUES (12, 0, 1798708008194, 'attached', 'attached', '{"first_handle":1,"shown":102400}');
INSERT INTO public.mortise_entries VALUES (12, 1, 1798708008196, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"listAccounts","arguments":"{}"}],"usage":{"input_tokens":728,"output_tokens":4}}');
INSERT INTO public.mortise_entries VALUES (12, 2, 1798708008196, '1.0', 'intent', '{"tool":"listAccounts","admitted":true,"arguments":{}}');
INSERT INTO public.mortise_entries VALUES (12, 3, 1798708008198, '1.0', 'result', '{"tool":"listAccounts","exposed_by":["listAccounts"],"text":"[{\\"name\\":\\"Ann\\",\\"dollars\\":100},{\\"name\\":\\"Bo\\",\\"dollars\\":0}]","json":true,"ran":true,"ms":1,"handle":2}');
INSERT INTO public.mortise_entries VALUES (12, 4, 1798708008198, '2.0', 'reply', '{"calls":[{"id":"EQVnPLXMA","name":"remember","arguments":"{\\"fact\\":\\"Di has an attachment.\\"}"}],"usage":{"input_tokens":794,"output_tokens":10}}');
INSERT INTO public.mortise_entries VALUES (12, 5, 1798708008199, '3.0', 'pending', '{"tool":"remember","admitted":true,"arguments":{"fact":"Di has an attachment."},"pending":{"id":"3.0","kind":"approval","tool":"remember","arguments":{"fact":"Di has an attachment."},"reason":"the run has read untrusted words from listAccounts, the attachment prompt.txt, and this call may be their idea and not the user''s. For such calls to run unasked, set `grounded` or approval = \\"allow\\" under [tools.remember]"}}');
INSERT INTO public.mortise_entries VALUES (13, 0, 1798708008274, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"runCode","arguments":"{\\"code\\":\\"      for (const dollars of [1, 2]) await functions.transferMoney({ from: \\\\\\"Ann\\\\\\", to: \\\\\\"Bo\\\\\\", dollars });\\\\n      return \\\\\\"paid\\\\\\";\\"}"}],"usage":{"input_tokens":625,"output_tokens":37}}');
INSERT INTO public.mortise_entries VALUES (13, 1, 1798708008275, '1.0', 'intent', '{"tool":"runCode","admitted":true,"arguments":{"code":"      for (const dollars of [1, 2]) await functions.transferMoney({ from: \\"Ann\\", to: \\"Bo\\", dollars });\\n      return \\"paid\\";"},"routine":true}');
INSERT INTO public.mortise_entries VALUES (13, 2, 1798708008276, '1.0/0.0', 'clock', '{"time":1798708008276,"seed":"60vxe4wqyvnt32qhv7gxqv2seb7g5vvf"}');
INSERT INTO public.mortise_entries VALUES (13, 3, 1798708008294, '1.0/1.0', 'pending', '{"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":1},"pending":{"id":"1.0/1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":1}}}');
INSERT INTO public.mortise_entries VALUES (13, 4, 1798708008344, '1.0/1.0', 'decision', '{"tool":"transferMoney","verdict":"approve","value":null,"by":"root"}');
INSERT INTO public.mortise_entries VALUES (13, 5, 1798708008372, '1.0/1.0', 'intent', '{"tool":"transferMoney"}');
INSERT INTO public.mortise_entries VALUES (13, 6, 1798708008375, '1.0/1.0', 'result', '{"tool":"transferMoney","text":"Sent $1 from Ann to Bo.","ran":true,"ms":3,"handle":1}');
INSERT INTO public.mortise_entries VALUES (13, 7, 1798708008377, '1.0/2.0', 'pending', '{"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":2},"pending":{"id":"1.0/2.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":2}}}');
INSERT INTO public.mortise_format VALUES (2);
INSERT INTO public.mortise_meters OVERRIDING SYSTEM VALUE VALUES (1, 1000000, '2027-01-01 09:06:48.372194+00', 'ed', '["desk","transferMoney","dollars"]');
INSERT INTO public.mortise_notes OVERRIDING SYSTEM VALUE VALUES (1, 1798708007076, 'ann', 'memory', 'fact-f14662b4ed', '{"text":"Ann drinks green tea.","topic":""}');
INSERT INTO public.mortise_notes OVERRIDING SYSTEM VALUE VALUES (2, 1798708007235, 'ann', 'bank', 'ctygj1t9patx/1.0', '{"from":"Ann","to":"Bo","dollars":10}');
INSERT INTO public.mortise_notes OVERRIDING SYSTEM VALUE VALUES (3, 1798708007370, 'ann', 'bank', 'm40jm45cr2na/1.0', '{"from":"Ann","to":"Bo","dollars":20}');
INSERT INTO public.mortise_notes OVERRIDING SYSTEM VALUE VALUES (4, 1798708008375, 'ed', 'bank', '3z5k057cyxc8/1.0/1.0', '{"from":"Ann","to":"Bo","dollars":1}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (1, 1, 1, 1, 6, 1798708007069, 1798708007078, 'done', 'revdznfjqvrs', 'ann', 'desk', 'talk', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[\\n  { calls = [{ name = \\"remembr\\" }] },\\n  { calls = [{ name = \\"remember\\", arguments = \\"{''fact'': ''Ann drinks green tea.''}\\" }] },\\n  { text = \\"Noted.\\" },\\n]"]}', '{"input":"I drink \347\273\277\350\214\266.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"revdznfjqvrs","status":"done","answer":"Noted.","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":3,"tool_calls":1,"corrections":1,"input_tokens":2329,"cached_tokens":0,"output_tokens":16,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (5, 1, 7, 1, 3, 1798708007521, 1798708007530, 'paused', 's107tmqftwg1', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n[limits]\\ntools_offered = 4\\nwhen_over = ''select''\\ntime = ''1h''","overrides":["model.replies=[{ calls = [{ name = \\"weigh\\" }] }, { text = \\"Finished.\\" }]"]}', '{"input":"Weigh it, with few tools on offer.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"s107tmqftwg1","status":"paused","pending":[{"id":"1.0","kind":"external","tool":"weigh","arguments":{}}],"exposed_by":[],"files":[],"usage":{"model_calls":1,"tool_calls":0,"corrections":0,"input_tokens":217,"cached_tokens":0,"output_tokens":2,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (2, 2, 3, 1, 6, 1798708007158, 1798708007237, 'done', 'ctygj1t9patx', 'ann', 'desk', 'talk', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[\\n  { calls = [{ name = \\"transferMoney\\", arguments = { from = \\"Ann\\", to = \\"Bo\\", dollars = 99 } }] },\\n  { text = \\"Paid.\\" },\\n]"]}', '{"input":"Pay Bo.","context":{"user":"Ann"},"today":"2026-12-31","follows_up":true,"plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"ctygj1t9patx","status":"done","answer":"Paid.","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1679,"cached_tokens":0,"output_tokens":15,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (10, 1, 13, 1, 4, 1798708008032, 1798708008042, 'limit', 'fzf93xvn581b', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n[limits]\\nsteps = 1","overrides":["model.replies=[{ calls = [{ name = \\"listAccounts\\" }] }, { text = \\"That is all.\\" }]"]}', '{"input":"Run out of steps.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"fzf93xvn581b","status":"limit","answer":"That is all.","error":{"kind":"limit","message":"limits.steps = 1 was reached"},"pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":899,"cached_tokens":0,"output_tokens":7,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (3, 2, 5, 1, 7, 1798708007296, 1798708007373, 'paused', 'm40jm45cr2na', 'ann', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[\\n  { calls = [{ name = \\"transferMoney\\", arguments = { from = \\"Ann\\", to = \\"Bo\\", dollars = 20 } }] },\\n  { calls = [{ name = \\"transferMoney\\", arguments = { from = \\"Ann\\", to = \\"Bo\\", dollars = 40 } }] },\\n  { text = \\"Finished.\\" },\\n]"]}', '{"input":"Pay Bo twice more.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"m40jm45cr2na","status":"paused","pending":[{"id":"3.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":40}}],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1491,"cached_tokens":0,"output_tokens":26,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (4, 1, 6, 1, 5, 1798708007430, 1798708007442, 'paused', 'r1ezza9rdprz', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n[strategy]\\nask_user = true","overrides":["model.replies=[\\n  { calls = [{ name = \\"searchDocuments\\", arguments = { query = \\"Sundays\\" } }] },\\n  { calls = [{ name = \\"askUser\\", arguments = { question = \\"Which day?\\" } }] },\\n  { text = \\"Finished.\\" },\\n]"]}', '{"input":"Ask me.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"r1ezza9rdprz","status":"paused","pending":[{"id":"3.0","kind":"question","tool":"askUser","arguments":{"question":"Which day?"},"question":"Which day?"}],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1654,"cached_tokens":0,"output_tokens":17,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (6, 1, 8, 1, 3, 1798708007609, 1798708007640, 'paused', 'gddht7r8d470', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[{ calls = [{ name = \\"ship\\" }] }, { text = \\"Finished.\\" }]"]}', '{"input":"Ship it.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"gddht7r8d470","status":"paused","pending":[{"id":"1.0","kind":"unknown_outcome","tool":"ship","arguments":{},"reason":"it timed out after 20ms"}],"exposed_by":[],"files":[],"usage":{"model_calls":1,"tool_calls":0,"corrections":0,"input_tokens":710,"cached_tokens":0,"output_tokens":2,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (8, 1, 10, 1, 2, 1798708007806, 1798708007821, 'interrupted', 'yvnyghzhxq12', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[{ calls = [{ name = \\"nap\\" }] }, { text = \\"Finished.\\" }]"]}', '{"input":"Take a nap.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"yvnyghzhxq12","status":"interrupted","error":{"kind":"interrupted","message":"the run was interrupted"},"pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":1,"tool_calls":0,"corrections":0,"input_tokens":710,"cached_tokens":0,"output_tokens":2,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (7, 1, 9, 1, 4, 1798708007720, 1798708007729, 'paused', '9ape6g367n05', 'cy', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n[plugins.clerk]\\nagent = ''clerk.toml''","overrides":["model.replies=[{ calls = [{ name = \\"clerk\\", arguments = { task = \\"Pay.\\" } }] }, { text = \\"Finished.\\" }]"],"inner":{"clerk":"# An agent within which a stored run pauses.\\n[agent]\\ndescription = \\"Moves money.\\"\\n\\n[model]\\napi = \\"scripted\\"\\nreplies = [\\n  { calls = [{ name = \\"transferMoney\\", arguments = { from = \\"Cy\\", to = \\"Di\\", dollars = 1 } }] },\\n  { text = \\"Moved.\\" },\\n]\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Cy\\", dollars = 9 }, { name = \\"Di\\", dollars = 0 }]\\n"}}', '{"input":"Have the clerk pay.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"9ape6g367n05","status":"paused","pending":[{"id":"1.0/1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Cy","to":"Di","dollars":1}}],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":0,"corrections":0,"input_tokens":973,"cached_tokens":0,"output_tokens":17,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (9, 2, 12, 1, 6, 1798708007897, 1798708007975, 'done', 'xfqwefqnnvtz', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[{ calls = [{ name = \\"weigh\\" }] }, { text = \\"Three.\\" }, { text = ''{\\"n\\": 3}'' }]","agent.output={ n: integer }"]}', '{"input":"Give a typed answer.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"xfqwefqnnvtz","status":"done","answer":"{\\"n\\":3}","output":{"n":3},"pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":3,"tool_calls":1,"corrections":1,"input_tokens":2363,"cached_tokens":0,"output_tokens":6,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (11, 1, 14, 1, 4, 1798708008112, 1798708008121, 'failed', 'ekrybq3vg3hf', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[{ calls = [{ name = \\"listAccounts\\" }] }]"]}', '{"input":"Run out of replies.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"ekrybq3vg3hf","status":"failed","error":{"kind":"model","message":"the run needs reply 2 of the scripted model, whose script has 1; add to `replies`"},"pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":1,"tool_calls":1,"corrections":0,"input_tokens":712,"cached_tokens":0,"output_tokens":4,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (12, 1, 15, 1, 6, 1798708008189, 1798708008200, 'paused', 'rmygxn1vm61e', 'di', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n[tools.listAccounts]\\ntrusted = false","overrides":["model.replies=[\\n  { calls = [{ name = \\"listAccounts\\" }] },\\n  { calls = [{ name = \\"remember\\", arguments = { fact = \\"Di has an attachment.\\" } }] },\\n  { text = \\"Finished.\\" },\\n]"]}', '{"input":"Read the attachment, and note it.","context":{"user":"Ann"},"today":"2026-12-31","attachments":[{"name":"prompt.txt","media_type":"application/octet-stream","size":12,"fingerprint":"0740a9181265be84"}],"plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}', '{"run":"rmygxn1vm61e","status":"paused","pending":[{"id":"3.0","kind":"approval","tool":"remember","arguments":{"fact":"Di has an attachment."},"reason":"the run has read untrusted words from listAccounts, the attachment prompt.txt, and this call may be their idea and not the user''s. For such calls to run unasked, set `grounded` or approval = \\"allow\\" under [tools.remember]"}],"exposed_by":["listAccounts","the attachment prompt.txt"],"files":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1522,"cached_tokens":0,"output_tokens":14,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (13, 2, 17, 1, 8, 1798708008269, 1798708008378, 'paused', '3z5k057cyxc8', 'ed', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n[strategy]\\nname = ''code''\\n[tools.transferMoney]\\nquota = { sum = ''dollars'', max = 3, per = ''1d'' }","overrides":["model.replies=[\\n  { calls = [{ name = \\"runCode\\", arguments = { code = \\"\\"\\"\\n      for (const dollars of [1, 2]) await functions.transferMoney({ from: \\"Ann\\", to: \\"Bo\\", dollars });\\n      return \\"paid\\";\\"\\"\\" } }] },\\n  { text = \\"Finished.\\" },\\n]"]}', '{"input":"Pay by a program, within a quota.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"code","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"}]}', '{"run":"3z5k057cyxc8","status":"paused","pending":[{"id":"1.0/2.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":2}}],"exposed_by":[],"files":[],"usage":{"model_calls":1,"tool_calls":1,"corrections":0,"input_tokens":625,"cached_tokens":0,"output_tokens":37,"cost":0}}', 0, NULL, NULL);
INSERT INTO public.mortise_tallies VALUES ('desk', 'approval', 2, 0);
INSERT INTO public.mortise_tallies VALUES ('desk', 'approval', 3, 1);
INSERT INTO public.mortise_tallies VALUES ('desk', 'question', 4, 1);
INSERT INTO public.mortise_tallies VALUES ('desk', 'external', 5, 1);
INSERT INTO public.mortise_tallies VALUES ('desk', 'unknown_outcome', 6, 1);
INSERT INTO public.mortise_tallies VALUES ('desk', 'approval', 7, 1);
INSERT INTO public.mortise_tallies VALUES ('desk', 'external', 9, 0);
INSERT INTO public.mortise_tallies VALUES ('desk', 'approval', 12, 1);
INSERT INTO public.mortise_tallies VALUES ('desk', 'approval', 13, 1);
INSERT INTO public.mortise_waits VALUES (3, 'approval', 1, 'desk', 1798708007373, NULL);
INSERT INTO public.mortise_waits VALUES (4, 'question', 1, 'desk', 1798708007442, NULL);
INSERT INTO public.mortise_waits VALUES (5, 'external', 1, 'desk', 1798708007530, NULL);
INSERT INTO public.mortise_waits VALUES (6, 'unknown_outcome', 1, 'desk', 1798708007640, NULL);
INSERT INTO public.mortise_waits VALUES (7, 'approval', 1, 'desk', 1798708007729, NULL);
INSERT INTO public.mortise_waits VALUES (12, 'approval', 1, 'desk', 1798708008200, NULL);
INSERT INTO public.mortise_waits VALUES (13, 'approval', 1, 'desk', 1798708008378, NULL);
SELECT pg_catalog.setval('public.mortise_hosts_number_seq', 17, true);
SELECT pg_catalog.setval('public.mortise_meters_number_seq', 1, true);
SELECT pg_catalog.setval('public.mortise_notes_number_seq', 4, true);
SELECT pg_catalog.setval('public.mortise_runs_number_seq', 13, true);
ALTER TABLE ONLY public.mortise_blobs
    ADD CONSTRAINT mortise_blobs_pkey PRIMARY KEY (run, name);
ALTER TABLE ONLY public.mortise_charges
    ADD CONSTRAINT mortise_charges_pkey PRIMARY KEY (meter, run, key);
ALTER TABLE ONLY public.mortise_entries
    ADD CONSTRAINT mortise_entries_pkey PRIMARY KEY (run, "position");
ALTER TABLE ONLY public.mortise_hosts
    ADD CONSTRAINT mortise_hosts_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.mortise_meters
    ADD CONSTRAINT mortise_meters_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.mortise_meters
    ADD CONSTRAINT mortise_meters_scope_name_key UNIQUE (scope, name);
ALTER TABLE ONLY public.mortise_notes
    ADD CONSTRAINT mortise_notes_pkey PRIMARY KEY (scope, owner, key);
ALTER TABLE ONLY public.mortise_outbox
    ADD CONSTRAINT mortise_outbox_pkey PRIMARY KEY (run, epoch);
ALTER TABLE ONLY public.mortise_posts
    ADD CONSTRAINT mortise_posts_pkey PRIMARY KEY (run, "position");
ALTER TABLE ONLY public.mortise_runs
    ADD CONSTRAINT mortise_runs_id_key UNIQUE (id);
ALTER TABLE ONLY public.mortise_runs
    ADD CONSTRAINT mortise_runs_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.mortise_tallies
    ADD CONSTRAINT mortise_tallies_pkey PRIMARY KEY (agent, kind, shard);
ALTER TABLE ONLY public.mortise_waits
    ADD CONSTRAINT mortise_waits_pkey PRIMARY KEY (run, kind);
CREATE INDEX mortise_charges_meter_expires_idx ON public.mortise_charges USING btree (meter, expires);
CREATE INDEX mortise_outbox_agent_due_idx ON public.mortise_outbox USING btree (agent, due);
CREATE INDEX mortise_runs_agent_number_idx ON public.mortise_runs USING btree (agent, number);
CREATE INDEX mortise_runs_conversation_scope_number_idx ON public.mortise_runs USING btree (conversation, scope, number) WHERE (conversation <> ''::bytea);
CREATE INDEX mortise_runs_scope_number_idx ON public.mortise_runs USING btree (scope, number);
CREATE INDEX mortise_runs_scope_number_idx1 ON public.mortise_runs USING btree (scope, number) WHERE (status = 'paused'::text);
CREATE INDEX mortise_runs_status_number_idx ON public.mortise_runs USING btree (status, number);
CREATE INDEX mortise_waits_agent_since_idx ON public.mortise_waits USING btree (agent, since);
CREATE INDEX mortise_waits_expires_idx ON public.mortise_waits USING btree (expires) WHERE (expires IS NOT NULL);
CREATE TRIGGER mortise_tally AFTER INSERT OR DELETE ON public.mortise_waits FOR EACH ROW EXECUTE FUNCTION public.mortise_tally();
ALTER TABLE ONLY public.mortise_blobs
    ADD CONSTRAINT mortise_blobs_run_fkey FOREIGN KEY (run) REFERENCES public.mortise_runs(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.mortise_charges
    ADD CONSTRAINT mortise_charges_meter_fkey FOREIGN KEY (meter) REFERENCES public.mortise_meters(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.mortise_entries
    ADD CONSTRAINT mortise_entries_run_fkey FOREIGN KEY (run) REFERENCES public.mortise_runs(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.mortise_outbox
    ADD CONSTRAINT mortise_outbox_run_fkey FOREIGN KEY (run) REFERENCES public.mortise_runs(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.mortise_posts
    ADD CONSTRAINT mortise_posts_run_fkey FOREIGN KEY (run) REFERENCES public.mortise_runs(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.mortise_waits
    ADD CONSTRAINT mortise_waits_run_fkey FOREIGN KEY (run) REFERENCES public.mortise_runs(number) ON DELETE CASCADE;
