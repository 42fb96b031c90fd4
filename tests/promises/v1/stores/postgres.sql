SELECT pg_catalog.set_config('search_path', '', false);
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
    outcome bytea NOT NULL
);
ALTER TABLE public.mortise_runs ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.mortise_runs_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public.mortise_entries VALUES (1, 0, 1798227495565, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"remembr","arguments":"{}"}],"usage":{"input_tokens":711,"output_tokens":3}}');
INSERT INTO public.mortise_entries VALUES (1, 1, 1798227495569, '1.0', 'result', '{"text":"Error: remembr was not run: there is no such tool. Did you mean remember?","failed":true,"reason":"unknown_tool","tool":"remembr","asked":"{}","correction":true}');
INSERT INTO public.mortise_entries VALUES (1, 2, 1798227495577, '2.0', 'reply', '{"calls":[{"id":"EQVnPLXMA","name":"remember","arguments":"{''fact'': ''Ann drinks green tea.''}"}],"usage":{"input_tokens":777,"output_tokens":11}}');
INSERT INTO public.mortise_entries VALUES (1, 3, 1798227495581, '3.0', 'intent', '{"tool":"remember","asked":"{''fact'': ''Ann drinks green tea.''}","repairs":["read single quotes"],"admitted":true,"arguments":{"fact":"Ann drinks green tea."}}');
INSERT INTO public.mortise_entries VALUES (1, 4, 1798227495597, '3.0', 'result', '{"text":"Remembered as fact-f14662b4ed.","ran":true,"ms":15,"tool":"remember"}');
INSERT INTO public.mortise_entries VALUES (1, 5, 1798227495601, '4.0', 'reply', '{"text":"Noted.","usage":{"input_tokens":841,"output_tokens":2}}');
INSERT INTO public.mortise_entries VALUES (2, 0, 1798227495813, '0.0', 'reply', '{"calls":[{"id":"EQVnPLXMA","name":"transferMoney","arguments":"{\\"from\\":\\"Ann\\",\\"to\\":\\"Bo\\",\\"dollars\\":99}"}],"usage":{"input_tokens":794,"output_tokens":13}}');
INSERT INTO public.mortise_entries VALUES (2, 1, 1798227495817, '1.0', 'pending', '{"pending":{"id":"1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":99}},"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":99}}');
INSERT INTO public.mortise_entries VALUES (2, 2, 1798227495950, '1.0', 'decision', '{"tool":"transferMoney","verdict":"edit","value":{"from":"Ann","to":"Bo","dollars":10},"by":"root"}');
INSERT INTO public.mortise_entries VALUES (2, 3, 1798227495973, '1.0', 'intent', '{"tool":"transferMoney"}');
INSERT INTO public.mortise_entries VALUES (2, 4, 1798227495985, '1.0', 'result', '{"text":"Sent $10 from Ann to Bo.\\n(A person changed the arguments. It ran with: {\\"from\\":\\"Ann\\",\\"to\\":\\"Bo\\",\\"dollars\\":10})","ran":true,"ms":11,"tool":"transferMoney"}');
INSERT INTO public.mortise_entries VALUES (2, 5, 1798227495989, '2.0', 'reply', '{"text":"Paid.","usage":{"input_tokens":885,"output_tokens":2}}');
INSERT INTO public.mortise_entries VALUES (3, 0, 1798227496141, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"transferMoney","arguments":"{\\"from\\":\\"Ann\\",\\"to\\":\\"Bo\\",\\"dollars\\":20}"}],"usage":{"input_tokens":712,"output_tokens":13}}');
INSERT INTO public.mortise_entries VALUES (3, 1, 1798227496145, '1.0', 'pending', '{"pending":{"id":"1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":20}},"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":20}}');
INSERT INTO public.mortise_entries VALUES (3, 2, 1798227496281, '1.0', 'decision', '{"tool":"transferMoney","verdict":"approve","value":null,"by":"root"}');
INSERT INTO public.mortise_entries VALUES (3, 3, 1798227496313, '1.0', 'intent', '{"tool":"transferMoney"}');
INSERT INTO public.mortise_entries VALUES (3, 4, 1798227496325, '1.0', 'result', '{"text":"Sent $20 from Ann to Bo.","ran":true,"ms":11,"tool":"transferMoney"}');
INSERT INTO public.mortise_entries VALUES (3, 5, 1798227496329, '2.0', 'reply', '{"calls":[{"id":"EQVnPLXMA","name":"transferMoney","arguments":"{\\"from\\":\\"Ann\\",\\"to\\":\\"Bo\\",\\"dollars\\":40}"}],"usage":{"input_tokens":779,"output_tokens":13}}');
INSERT INTO public.mortise_entries VALUES (3, 6, 1798227496333, '3.0', 'pending', '{"pending":{"id":"3.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":40}},"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":40}}');
INSERT INTO public.mortise_entries VALUES (4, 0, 1798227496505, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"searchDocuments","arguments":"{\\"query\\":\\"Sundays\\"}"}],"usage":{"input_tokens":790,"output_tokens":9}}');
INSERT INTO public.mortise_entries VALUES (4, 1, 1798227496509, '1.0', 'intent', '{"tool":"searchDocuments","admitted":true,"arguments":{"query":"Sundays"}}');
INSERT INTO public.mortise_entries VALUES (4, 2, 1798227496515, '1.0', 'result', '{"text":"[1] Sundays (handbook/hours.jsonl#sunday)\\nThe workshop is closed on Sundays.","ran":true,"ms":5,"tool":"searchDocuments"}');
INSERT INTO public.mortise_entries VALUES (4, 3, 1798227496517, '2.0', 'reply', '{"calls":[{"id":"EQVnPLXMA","name":"askUser","arguments":"{\\"question\\":\\"Which day?\\"}"}],"usage":{"input_tokens":864,"output_tokens":8}}');
INSERT INTO public.mortise_entries VALUES (4, 4, 1798227496521, '3.0', 'pending', '{"pending":{"id":"3.0","kind":"question","tool":"askUser","arguments":{"question":"Which day?"},"question":"Which day?"},"tool":"askUser","admitted":true,"arguments":{"question":"Which day?"}}');
INSERT INTO public.mortise_entries VALUES (5, 0, 1798227496729, 'tools', 'tools', '{"tools":["weigh"],"time_used":0}');
INSERT INTO public.mortise_entries VALUES (5, 1, 1798227496737, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"weigh","arguments":"{}"}],"usage":{"input_tokens":217,"output_tokens":2},"time_used":8}');
INSERT INTO public.mortise_entries VALUES (5, 2, 1798227496741, '1.0', 'pending', '{"pending":{"id":"1.0","kind":"external","tool":"weigh","arguments":{}},"tool":"weigh","admitted":true,"arguments":{},"time_used":12}');
INSERT INTO public.mortise_entries VALUES (6, 0, 1798227496949, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"ship","arguments":"{}"}],"usage":{"input_tokens":710,"output_tokens":2}}');
INSERT INTO public.mortise_entries VALUES (6, 1, 1798227496953, '1.0', 'intent', '{"tool":"ship","admitted":true,"arguments":{}}');
INSERT INTO public.mortise_entries VALUES (6, 2, 1798227496978, '1.0', 'pending', '{"pending":{"id":"1.0","kind":"unknown_outcome","tool":"ship","arguments":{},"reason":"it timed out after 20ms"},"tool":"ship"}');
INSERT INTO public.mortise_entries VALUES (7, 0, 1798227497173, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"clerk","arguments":"{\\"task\\":\\"Pay.\\"}"}],"usage":{"input_tokens":791,"output_tokens":5}}');
INSERT INTO public.mortise_entries VALUES (7, 1, 1798227497181, '1.0', 'intent', '{"tool":"clerk","admitted":true,"arguments":{"task":"Pay."}}');
INSERT INTO public.mortise_entries VALUES (7, 2, 1798227497185, '1.0/0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"transferMoney","arguments":"{\\"from\\":\\"Cy\\",\\"to\\":\\"Di\\",\\"dollars\\":1}"}],"usage":{"input_tokens":182,"output_tokens":12},"agent":"clerk"}');
INSERT INTO public.mortise_entries VALUES (7, 3, 1798227497189, '1.0/1.0', 'pending', '{"pending":{"id":"1.0/1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Cy","to":"Di","dollars":1}},"tool":"transferMoney","agent":"clerk","admitted":true,"arguments":{"from":"Cy","to":"Di","dollars":1}}');
INSERT INTO public.mortise_entries VALUES (8, 0, 1798227497395, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"nap","arguments":"{}"}],"usage":{"input_tokens":710,"output_tokens":2}}');
INSERT INTO public.mortise_entries VALUES (8, 1, 1798227497400, '1.0', 'intent', '{"tool":"nap","admitted":true,"arguments":{}}');
INSERT INTO public.mortise_entries VALUES (9, 0, 1798227497637, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"weigh","arguments":"{}"}],"usage":{"input_tokens":733,"output_tokens":2}}');
INSERT INTO public.mortise_entries VALUES (9, 1, 1798227497641, '1.0', 'pending', '{"pending":{"id":"1.0","kind":"external","tool":"weigh","arguments":{}},"tool":"weigh","admitted":true,"arguments":{}}');
INSERT INTO public.mortise_entries VALUES (9, 2, 1798227497797, '1.0', 'decision', '{"tool":"weigh","verdict":"deny","value":"Not now.","by":"root"}');
INSERT INTO public.mortise_entries VALUES (9, 3, 1798227497821, '1.0', 'result', '{"text":"Error: weigh ran and failed: Not now.","failed":true,"ran":true,"tool":"weigh"}');
INSERT INTO public.mortise_entries VALUES (9, 4, 1798227497825, '2.0', 'reply', '{"text":"Three.","usage":{"input_tokens":790,"output_tokens":2},"refused":"Error: your answer is invalid.\\n- not valid JSON: unexpected `T` (line 1, column 1)\\nAnswer again with only JSON of: { n: integer }","correction":true}');
INSERT INTO public.mortise_entries VALUES (9, 5, 1798227497829, '2.0', 'reply', '{"text":"{\\"n\\": 3}","usage":{"input_tokens":840,"output_tokens":2},"value":{"n":3}}');
INSERT INTO public.mortise_entries VALUES (10, 0, 1798227497985, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"listAccounts","arguments":"{}"}],"usage":{"input_tokens":712,"output_tokens":4}}');
INSERT INTO public.mortise_entries VALUES (10, 1, 1798227497993, '1.0', 'intent', '{"tool":"listAccounts","admitted":true,"arguments":{}}');
INSERT INTO public.mortise_entries VALUES (10, 2, 1798227498002, '1.0', 'result', '{"text":"[{\\"name\\":\\"Ann\\",\\"dollars\\":100},{\\"name\\":\\"Bo\\",\\"dollars\\":0}]","json":true,"ran":true,"ms":8,"tool":"listAccounts"}');
INSERT INTO public.mortise_entries VALUES (10, 3, 1798227498009, 'last', 'reply', '{"text":"That is all.","usage":{"input_tokens":181,"output_tokens":3}}');
INSERT INTO public.mortise_entries VALUES (11, 0, 1798227498205, '0.0', 'reply', '{"calls":[{"id":"bMFGZ7hNA","name":"listAccounts","arguments":"{}"}],"usage":{"input_tokens":712,"output_tokens":4}}');
INSERT INTO public.mortise_entries VALUES (11, 1, 1798227498209, '1.0', 'intent', '{"tool":"listAccounts","admitted":true,"arguments":{}}');
INSERT INTO public.mortise_entries VALUES (11, 2, 1798227498217, '1.0', 'result', '{"text":"[{\\"name\\":\\"Ann\\",\\"dollars\\":100},{\\"name\\":\\"Bo\\",\\"dollars\\":0}]","json":true,"ran":true,"ms":8,"tool":"listAccounts"}');
INSERT INTO public.mortise_entries VALUES (11, 3, 1798227498221, '2.0', 'failure', '{"error":"the run needs reply 2 of the scripted model, whose script has 1; add to `replies`"}');
INSERT INTO public.mortise_format VALUES (1);
INSERT INTO public.mortise_notes OVERRIDING SYSTEM VALUE VALUES (1, 1798227495590, 'ann', 'memory', 'fact-f14662b4ed', '{"text":"Ann drinks green tea.","topic":""}');
INSERT INTO public.mortise_notes OVERRIDING SYSTEM VALUE VALUES (2, 1798227495982, 'ann', 'bank', '8zk1v0qgskbm/1.0', '{"from":"Ann","to":"Bo","dollars":10}');
INSERT INTO public.mortise_notes OVERRIDING SYSTEM VALUE VALUES (3, 1798227496322, 'ann', 'bank', '9wjshhs0vdh3/1.0', '{"from":"Ann","to":"Bo","dollars":20}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (2, 2, 3, 1, 6, 1798227495809, 1798227495993, 'done', '8zk1v0qgskbm', 'ann', 'desk', 'talk', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[\\n  { calls = [{ name = \\"transferMoney\\", arguments = { from = \\"Ann\\", to = \\"Bo\\", dollars = 99 } }] },\\n  { text = \\"Paid.\\" },\\n]"]}', '{"input":"Pay Bo.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"8zk1v0qgskbm","status":"done","answer":"Paid.","pending":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1679,"cached_tokens":0,"output_tokens":15,"cost":0}}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (3, 2, 5, 1, 7, 1798227496129, 1798227496337, 'paused', '9wjshhs0vdh3', 'ann', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[\\n  { calls = [{ name = \\"transferMoney\\", arguments = { from = \\"Ann\\", to = \\"Bo\\", dollars = 20 } }] },\\n  { calls = [{ name = \\"transferMoney\\", arguments = { from = \\"Ann\\", to = \\"Bo\\", dollars = 40 } }] },\\n  { text = \\"Finished.\\" },\\n]"]}', '{"input":"Pay Bo twice more.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"9wjshhs0vdh3","status":"paused","pending":[{"id":"3.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":40}}],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1491,"cached_tokens":0,"output_tokens":26,"cost":0}}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (1, 1, 1, 1, 6, 1798227495561, 1798227495605, 'done', 'vd896zghmv7x', 'ann', 'desk', 'talk', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[\\n  { calls = [{ name = \\"remembr\\" }] },\\n  { calls = [{ name = \\"remember\\", arguments = \\"{''fact'': ''Ann drinks green tea.''}\\" }] },\\n  { text = \\"Noted.\\" },\\n]"]}', '{"input":"I drink \347\273\277\350\214\266.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"vd896zghmv7x","status":"done","answer":"Noted.","pending":[],"usage":{"model_calls":3,"tool_calls":1,"corrections":1,"input_tokens":2329,"cached_tokens":0,"output_tokens":16,"cost":0}}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (4, 1, 6, 1, 5, 1798227496489, 1798227496529, 'paused', 'bxbd8wtcm1sn', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n[strategy]\\nask_user = true","overrides":["model.replies=[\\n  { calls = [{ name = \\"searchDocuments\\", arguments = { query = \\"Sundays\\" } }] },\\n  { calls = [{ name = \\"askUser\\", arguments = { question = \\"Which day?\\" } }] },\\n  { text = \\"Finished.\\" },\\n]"]}', '{"input":"Ask me.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"bxbd8wtcm1sn","status":"paused","pending":[{"id":"3.0","kind":"question","tool":"askUser","arguments":{"question":"Which day?"},"question":"Which day?"}],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1654,"cached_tokens":0,"output_tokens":17,"cost":0}}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (5, 1, 7, 1, 3, 1798227496717, 1798227496745, 'paused', 'a2sbsq4bpap2', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n[limits]\\ntools_offered = 4\\nwhen_over = ''select''\\ntime = ''1h''","overrides":["model.replies=[{ calls = [{ name = \\"weigh\\" }] }, { text = \\"Finished.\\" }]"]}', '{"input":"Weigh it, with few tools on offer.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"a2sbsq4bpap2","status":"paused","pending":[{"id":"1.0","kind":"external","tool":"weigh","arguments":{}}],"usage":{"model_calls":1,"tool_calls":0,"corrections":0,"input_tokens":217,"cached_tokens":0,"output_tokens":2,"cost":0}}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (7, 1, 9, 1, 4, 1798227497161, 1798227497192, 'paused', 'bp9qpj39ddz8', 'cy', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n[plugins.clerk]\\nagent = ''clerk.toml''","overrides":["model.replies=[{ calls = [{ name = \\"clerk\\", arguments = { task = \\"Pay.\\" } }] }, { text = \\"Finished.\\" }]"],"inner":{"clerk":"# An agent within which a stored run pauses.\\n[agent]\\ndescription = \\"Moves money.\\"\\n\\n[model]\\napi = \\"scripted\\"\\nreplies = [\\n  { calls = [{ name = \\"transferMoney\\", arguments = { from = \\"Cy\\", to = \\"Di\\", dollars = 1 } }] },\\n  { text = \\"Moved.\\" },\\n]\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Cy\\", dollars = 9 }, { name = \\"Di\\", dollars = 0 }]\\n"}}', '{"input":"Have the clerk pay.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"bp9qpj39ddz8","status":"paused","pending":[{"id":"1.0/1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Cy","to":"Di","dollars":1}}],"usage":{"model_calls":2,"tool_calls":0,"corrections":0,"input_tokens":973,"cached_tokens":0,"output_tokens":17,"cost":0}}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (6, 1, 8, 1, 3, 1798227496933, 1798227496981, 'paused', 'ed8ashcbfjps', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[{ calls = [{ name = \\"ship\\" }] }, { text = \\"Finished.\\" }]"]}', '{"input":"Ship it.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"ed8ashcbfjps","status":"paused","pending":[{"id":"1.0","kind":"unknown_outcome","tool":"ship","arguments":{},"reason":"it timed out after 20ms"}],"usage":{"model_calls":1,"tool_calls":0,"corrections":0,"input_tokens":710,"cached_tokens":0,"output_tokens":2,"cost":0}}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (8, 1, 10, 1, 2, 1798227497377, 1798227497425, 'interrupted', 'jx63rfr3jcdc', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[{ calls = [{ name = \\"nap\\" }] }, { text = \\"Finished.\\" }]"]}', '{"input":"Take a nap.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"jx63rfr3jcdc","status":"interrupted","error":{"kind":"interrupted","message":"the run was interrupted"},"pending":[],"usage":{"model_calls":1,"tool_calls":0,"corrections":0,"input_tokens":710,"cached_tokens":0,"output_tokens":2,"cost":0}}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (9, 2, 12, 1, 6, 1798227497621, 1798227497833, 'done', '81b34nnj76ve', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[{ calls = [{ name = \\"weigh\\" }] }, { text = \\"Three.\\" }, { text = ''{\\"n\\": 3}'' }]","agent.output={ n: integer }"]}', '{"input":"Give a typed answer.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"81b34nnj76ve","status":"done","answer":"{\\"n\\":3}","output":{"n":3},"pending":[],"usage":{"model_calls":3,"tool_calls":1,"corrections":1,"input_tokens":2363,"cached_tokens":0,"output_tokens":6,"cost":0}}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (11, 1, 14, 1, 4, 1798227498192, 1798227498225, 'failed', '6hy3wtvh9j4m', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n","overrides":["model.replies=[{ calls = [{ name = \\"listAccounts\\" }] }]"]}', '{"input":"Run out of replies.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"6hy3wtvh9j4m","status":"failed","error":{"kind":"model","message":"the run needs reply 2 of the scripted model, whose script has 1; add to `replies`"},"pending":[],"usage":{"model_calls":1,"tool_calls":1,"corrections":0,"input_tokens":712,"cached_tokens":0,"output_tokens":4,"cost":0}}');
INSERT INTO public.mortise_runs OVERRIDING SYSTEM VALUE VALUES (10, 1, 13, 1, 4, 1798227497973, 1798227498013, 'limit', 'k819y15754yz', '', 'desk', '', '{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\\nname = \\"desk\\"\\ninstructions = \\"Serve ${context.user}. Today is ${today}.\\"\\n\\n[model]\\napi = \\"scripted\\"\\n\\n[plugins.bank.config]\\naccounts = [{ name = \\"Ann\\", dollars = 100 }, { name = \\"Bo\\", dollars = 0 }]\\n\\n[plugins.memory]\\n\\n[plugins.documents.config]\\npaths = [\\"handbook\\"]\\n\\n[plugins.errands]\\npath = \\"errands\\"\\n[limits]\\nsteps = 1","overrides":["model.replies=[{ calls = [{ name = \\"listAccounts\\" }] }, { text = \\"That is all.\\" }]"]}', '{"input":"Run out of steps.","context":{"user":"Ann"},"today":"2026-12-25"}', '{"run":"k819y15754yz","status":"limit","answer":"That is all.","error":{"kind":"limit","message":"limits.steps = 1 was reached"},"pending":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":893,"cached_tokens":0,"output_tokens":7,"cost":0}}');
SELECT pg_catalog.setval('public.mortise_hosts_number_seq', 14, true);
SELECT pg_catalog.setval('public.mortise_notes_number_seq', 3, true);
SELECT pg_catalog.setval('public.mortise_runs_number_seq', 11, true);
ALTER TABLE ONLY public.mortise_entries
    ADD CONSTRAINT mortise_entries_pkey PRIMARY KEY (run, "position");
ALTER TABLE ONLY public.mortise_hosts
    ADD CONSTRAINT mortise_hosts_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.mortise_notes
    ADD CONSTRAINT mortise_notes_pkey PRIMARY KEY (scope, owner, key);
ALTER TABLE ONLY public.mortise_runs
    ADD CONSTRAINT mortise_runs_id_key UNIQUE (id);
ALTER TABLE ONLY public.mortise_runs
    ADD CONSTRAINT mortise_runs_pkey PRIMARY KEY (number);
CREATE INDEX mortise_runs_agent_number_idx ON public.mortise_runs USING btree (agent, number);
CREATE INDEX mortise_runs_conversation_scope_number_idx ON public.mortise_runs USING btree (conversation, scope, number) WHERE (conversation <> ''::bytea);
CREATE INDEX mortise_runs_scope_number_idx ON public.mortise_runs USING btree (scope, number);
CREATE INDEX mortise_runs_status_number_idx ON public.mortise_runs USING btree (status, number);
ALTER TABLE ONLY public.mortise_entries
    ADD CONSTRAINT mortise_entries_run_fkey FOREIGN KEY (run) REFERENCES public.mortise_runs(number) ON DELETE CASCADE;
