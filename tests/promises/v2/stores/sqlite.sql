PRAGMA page_size = 2048;
PRAGMA application_id = 1299346547;
PRAGMA user_version = 2;
PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE blobs (run INTEGER NOT NULL, name TEXT NOT NULL, bytes BLOB NOT NULL, UNIQUE (run, name));
INSERT INTO "blobs" VALUES(12,'a1',X'57726974652077656C6C2E0A');
CREATE TABLE briefs (run INTEGER PRIMARY KEY, start TEXT, outcome TEXT NOT NULL);
CREATE TABLE charges (
  meter INTEGER NOT NULL,
  run INTEGER NOT NULL,
  key TEXT NOT NULL,
  amount INTEGER NOT NULL,
  expires INTEGER NOT NULL,
  PRIMARY KEY (meter, run, key)
) WITHOUT ROWID;
INSERT INTO "charges" VALUES(1,13,'1.0/1.0 0',1000000,1798794406513);
CREATE TABLE entries (
  position INTEGER PRIMARY KEY,
  time INTEGER NOT NULL,
  key TEXT NOT NULL,
  kind TEXT NOT NULL,
  body TEXT NOT NULL
);
INSERT INTO "entries" VALUES(268435456,1798708005869,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"remembr","arguments":"{}"}],"usage":{"input_tokens":711,"output_tokens":3}}');
INSERT INTO "entries" VALUES(268435457,1798708005869,'1.0','result','{"tool":"remembr","asked":"{}","text":"Error: remembr was not run: there is no such tool. Did you mean remember?","failed":true,"reason":"unknown_tool","correction":true}');
INSERT INTO "entries" VALUES(268435458,1798708005869,'2.0','reply','{"calls":[{"id":"EQVnPLXMA","name":"remember","arguments":"{''fact'': ''Ann drinks green tea.''}"}],"usage":{"input_tokens":777,"output_tokens":11}}');
INSERT INTO "entries" VALUES(268435459,1798708005869,'3.0','intent','{"tool":"remember","asked":"{''fact'': ''Ann drinks green tea.''}","repairs":["read single quotes"],"admitted":true,"arguments":{"fact":"Ann drinks green tea."}}');
INSERT INTO "entries" VALUES(268435460,1798708005870,'3.0','result','{"tool":"remember","text":"Remembered as fact-f14662b4ed.","ran":true,"ms":1,"handle":1}');
INSERT INTO "entries" VALUES(268435461,1798708005871,'4.0','reply','{"text":"Noted.","usage":{"input_tokens":841,"output_tokens":2}}');
INSERT INTO "entries" VALUES(536870912,1798708005907,'0.0','reply','{"calls":[{"id":"EQVnPLXMA","name":"transferMoney","arguments":"{\"from\":\"Ann\",\"to\":\"Bo\",\"dollars\":99}"}],"usage":{"input_tokens":794,"output_tokens":13}}');
INSERT INTO "entries" VALUES(536870913,1798708005907,'1.0','pending','{"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":99},"pending":{"id":"1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":99}}}');
INSERT INTO "entries" VALUES(536870914,1798708005935,'1.0','decision','{"tool":"transferMoney","verdict":"edit","value":{"from":"Ann","to":"Bo","dollars":10},"by":"root"}');
INSERT INTO "entries" VALUES(536870915,1798708005937,'1.0','intent','{"tool":"transferMoney"}');
INSERT INTO "entries" VALUES(536870916,1798708005938,'1.0','result','{"tool":"transferMoney","edited":true,"text":"Sent $10 from Ann to Bo.\n(A person changed the arguments. It ran with: {\"from\":\"Ann\",\"to\":\"Bo\",\"dollars\":10})","value":"Sent $10 from Ann to Bo.","ran":true,"ms":1,"handle":2}');
INSERT INTO "entries" VALUES(536870917,1798708005938,'2.0','reply','{"text":"Paid.","usage":{"input_tokens":885,"output_tokens":2}}');
INSERT INTO "entries" VALUES(805306368,1798708005968,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"transferMoney","arguments":"{\"from\":\"Ann\",\"to\":\"Bo\",\"dollars\":20}"}],"usage":{"input_tokens":712,"output_tokens":13}}');
INSERT INTO "entries" VALUES(805306369,1798708005968,'1.0','pending','{"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":20},"pending":{"id":"1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":20}}}');
INSERT INTO "entries" VALUES(805306370,1798708005996,'1.0','decision','{"tool":"transferMoney","verdict":"approve","value":null,"by":"root"}');
INSERT INTO "entries" VALUES(805306371,1798708005998,'1.0','intent','{"tool":"transferMoney"}');
INSERT INTO "entries" VALUES(805306372,1798708005999,'1.0','result','{"tool":"transferMoney","text":"Sent $20 from Ann to Bo.","ran":true,"ms":1,"handle":1}');
INSERT INTO "entries" VALUES(805306373,1798708005999,'2.0','reply','{"calls":[{"id":"EQVnPLXMA","name":"transferMoney","arguments":"{\"from\":\"Ann\",\"to\":\"Bo\",\"dollars\":40}"}],"usage":{"input_tokens":779,"output_tokens":13}}');
INSERT INTO "entries" VALUES(805306374,1798708005999,'3.0','pending','{"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":40},"pending":{"id":"3.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":40}}}');
INSERT INTO "entries" VALUES(1073741824,1798708006029,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"searchDocuments","arguments":"{\"query\":\"Sundays\"}"}],"usage":{"input_tokens":790,"output_tokens":9}}');
INSERT INTO "entries" VALUES(1073741825,1798708006029,'1.0','intent','{"tool":"searchDocuments","admitted":true,"arguments":{"query":"Sundays"}}');
INSERT INTO "entries" VALUES(1073741826,1798708006034,'1.0','result','{"tool":"searchDocuments","text":"[1] Sundays (handbook/hours.jsonl#sunday)\nThe workshop is closed on Sundays.","ran":true,"ms":5,"handle":1}');
INSERT INTO "entries" VALUES(1073741827,1798708006034,'2.0','reply','{"calls":[{"id":"EQVnPLXMA","name":"askUser","arguments":"{\"question\":\"Which day?\"}"}],"usage":{"input_tokens":864,"output_tokens":8}}');
INSERT INTO "entries" VALUES(1073741828,1798708006035,'3.0','pending','{"tool":"askUser","admitted":true,"arguments":{"question":"Which day?"},"pending":{"id":"3.0","kind":"question","tool":"askUser","arguments":{"question":"Which day?"},"question":"Which day?"}}');
INSERT INTO "entries" VALUES(1342177280,1798708006077,'tools','tools','{"tools":["weigh"]}');
INSERT INTO "entries" VALUES(1342177281,1798708006077,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"weigh","arguments":"{}"}],"usage":{"input_tokens":217,"output_tokens":2}}');
INSERT INTO "entries" VALUES(1342177282,1798708006077,'1.0','pending','{"tool":"weigh","admitted":true,"arguments":{},"pending":{"id":"1.0","kind":"external","tool":"weigh","arguments":{}}}');
INSERT INTO "entries" VALUES(1610612736,1798708006116,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"ship","arguments":"{}"}],"usage":{"input_tokens":710,"output_tokens":2}}');
INSERT INTO "entries" VALUES(1610612737,1798708006117,'1.0','intent','{"tool":"ship","admitted":true,"arguments":{}}');
INSERT INTO "entries" VALUES(1610612738,1798708006138,'1.0','pending','{"tool":"ship","pending":{"id":"1.0","kind":"unknown_outcome","tool":"ship","arguments":{},"reason":"it timed out after 20ms"}}');
INSERT INTO "entries" VALUES(1879048192,1798708006177,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"clerk","arguments":"{\"task\":\"Pay.\"}"}],"usage":{"input_tokens":791,"output_tokens":5}}');
INSERT INTO "entries" VALUES(1879048193,1798708006177,'1.0','intent','{"tool":"clerk","admitted":true,"arguments":{"task":"Pay."}}');
INSERT INTO "entries" VALUES(1879048194,1798708006177,'1.0/0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"transferMoney","arguments":"{\"from\":\"Cy\",\"to\":\"Di\",\"dollars\":1}"}],"usage":{"input_tokens":182,"output_tokens":12},"agent":"clerk"}');
INSERT INTO "entries" VALUES(1879048195,1798708006177,'1.0/1.0','pending','{"tool":"transferMoney","agent":"clerk","admitted":true,"arguments":{"from":"Cy","to":"Di","dollars":1},"pending":{"id":"1.0/1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Cy","to":"Di","dollars":1}}}');
INSERT INTO "entries" VALUES(2147483648,1798708006218,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"nap","arguments":"{}"}],"usage":{"input_tokens":710,"output_tokens":2}}');
INSERT INTO "entries" VALUES(2147483649,1798708006218,'1.0','intent','{"tool":"nap","admitted":true,"arguments":{}}');
INSERT INTO "entries" VALUES(2415919104,1798708006263,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"weigh","arguments":"{}"}],"usage":{"input_tokens":733,"output_tokens":2}}');
INSERT INTO "entries" VALUES(2415919105,1798708006263,'1.0','pending','{"tool":"weigh","admitted":true,"arguments":{},"pending":{"id":"1.0","kind":"external","tool":"weigh","arguments":{}}}');
INSERT INTO "entries" VALUES(2415919106,1798708006292,'1.0','decision','{"tool":"weigh","verdict":"deny","value":"Not now.","by":"root"}');
INSERT INTO "entries" VALUES(2415919107,1798708006294,'1.0','result','{"tool":"weigh","text":"Error: weigh ran and failed: Not now.","ran":true,"failed":true,"detail":"Not now."}');
INSERT INTO "entries" VALUES(2415919108,1798708006294,'2.0','reply','{"text":"Three.","usage":{"input_tokens":790,"output_tokens":2},"refused":"Error: your answer is invalid.\n- not valid JSON: unexpected `T` (line 1, column 1)\nAnswer again with only JSON of: { n: integer }","correction":true}');
INSERT INTO "entries" VALUES(2415919109,1798708006294,'2.0','reply','{"text":"{\"n\": 3}","usage":{"input_tokens":840,"output_tokens":2},"value":{"n":3}}');
INSERT INTO "entries" VALUES(2684354560,1798708006324,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"listAccounts","arguments":"{}"}],"usage":{"input_tokens":712,"output_tokens":4}}');
INSERT INTO "entries" VALUES(2684354561,1798708006324,'1.0','intent','{"tool":"listAccounts","admitted":true,"arguments":{}}');
INSERT INTO "entries" VALUES(2684354562,1798708006324,'1.0','result','{"tool":"listAccounts","text":"[{\"name\":\"Ann\",\"dollars\":100},{\"name\":\"Bo\",\"dollars\":0}]","json":true,"ran":true,"handle":1}');
INSERT INTO "entries" VALUES(2684354563,1798708006325,'last','reply','{"text":"That is all.","usage":{"input_tokens":187,"output_tokens":3}}');
INSERT INTO "entries" VALUES(2952790016,1798708006364,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"listAccounts","arguments":"{}"}],"usage":{"input_tokens":712,"output_tokens":4}}');
INSERT INTO "entries" VALUES(2952790017,1798708006365,'1.0','intent','{"tool":"listAccounts","admitted":true,"arguments":{}}');
INSERT INTO "entries" VALUES(2952790018,1798708006365,'1.0','result','{"tool":"listAccounts","text":"[{\"name\":\"Ann\",\"dollars\":100},{\"name\":\"Bo\",\"dollars\":0}]","json":true,"ran":true,"handle":1}');
INSERT INTO "entries" VALUES(2952790019,1798708006365,'2.0','failure','{"error":"the run needs reply 2 of the scripted model, whose script has 1; add to `replies`"}');
INSERT INTO "entries" VALUES(3221225472,1798708006404,'attached','attached','{"first_handle":1,"shown":102400}');
INSERT INTO "entries" VALUES(3221225473,1798708006404,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"listAccounts","arguments":"{}"}],"usage":{"input_tokens":728,"output_tokens":4}}');
INSERT INTO "entries" VALUES(3221225474,1798708006404,'1.0','intent','{"tool":"listAccounts","admitted":true,"arguments":{}}');
INSERT INTO "entries" VALUES(3221225475,1798708006405,'1.0','result','{"tool":"listAccounts","exposed_by":["listAccounts"],"text":"[{\"name\":\"Ann\",\"dollars\":100},{\"name\":\"Bo\",\"dollars\":0}]","json":true,"ran":true,"handle":2}');
INSERT INTO "entries" VALUES(3221225476,1798708006405,'2.0','reply','{"calls":[{"id":"EQVnPLXMA","name":"remember","arguments":"{\"fact\":\"Di has an attachment.\"}"}],"usage":{"input_tokens":794,"output_tokens":10}}');
INSERT INTO "entries" VALUES(3221225477,1798708006405,'3.0','pending','{"tool":"remember","admitted":true,"arguments":{"fact":"Di has an attachment."},"pending":{"id":"3.0","kind":"approval","tool":"remember","arguments":{"fact":"Di has an attachment."},"reason":"the run has read untrusted words from listAccounts, the attachment prompt.txt, and this call may be their idea and not the user''s. For such calls to run unasked, set `grounded` or approval = \"allow\" under [tools.remember]"}}');
INSERT INTO "entries" VALUES(3489660928,1798708006447,'0.0','reply','{"calls":[{"id":"bMFGZ7hNA","name":"runCode","arguments":"{\"code\":\"      for (const dollars of [1, 2]) await functions.transferMoney({ from: \\\"Ann\\\", to: \\\"Bo\\\", dollars });\\n      return \\\"paid\\\";\"}"}],"usage":{"input_tokens":625,"output_tokens":37}}');
INSERT INTO "entries" VALUES(3489660929,1798708006447,'1.0','intent','{"tool":"runCode","admitted":true,"arguments":{"code":"      for (const dollars of [1, 2]) await functions.transferMoney({ from: \"Ann\", to: \"Bo\", dollars });\n      return \"paid\";"},"routine":true}');
INSERT INTO "entries" VALUES(3489660930,1798708006447,'1.0/0.0','clock','{"time":1798708006447,"seed":"8xxq9fxt8p9px86q7qzgv4a5f8atd4dh"}');
INSERT INTO "entries" VALUES(3489660931,1798708006463,'1.0/1.0','pending','{"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":1},"pending":{"id":"1.0/1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":1}}}');
INSERT INTO "entries" VALUES(3489660932,1798708006495,'1.0/1.0','decision','{"tool":"transferMoney","verdict":"approve","value":null,"by":"root"}');
INSERT INTO "entries" VALUES(3489660933,1798708006512,'1.0/1.0','intent','{"tool":"transferMoney"}');
INSERT INTO "entries" VALUES(3489660934,1798708006514,'1.0/1.0','result','{"tool":"transferMoney","text":"Sent $1 from Ann to Bo.","ran":true,"ms":1,"handle":1}');
INSERT INTO "entries" VALUES(3489660935,1798708006515,'1.0/2.0','pending','{"tool":"transferMoney","admitted":true,"arguments":{"from":"Ann","to":"Bo","dollars":2},"pending":{"id":"1.0/2.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":2}}}');
INSERT INTO "entries" VALUES(3758096384,1798708006548,'0.0','reply','{"text":"Directly.","usage":{"input_tokens":82,"output_tokens":3}}');
INSERT INTO "entries" VALUES(4026531840,1798708006588,'0.1','reply','{"text":"Hm. So the answer is 42","usage":{"input_tokens":154,"output_tokens":6}}');
INSERT INTO "entries" VALUES(4026531841,1798708006588,'0.0','reply','{"text":"Hm. So the answer is 42","usage":{"input_tokens":154,"output_tokens":6}}');
INSERT INTO "entries" VALUES(4026531842,1798708006588,'1.0','step','{"kind":"thought","text":"Hm.","data":{"answer":"42"}}');
INSERT INTO "entries" VALUES(4026531843,1798708006588,'2.0','step','{"kind":"thought","text":"Hm.","data":{"answer":"42"}}');
INSERT INTO "entries" VALUES(4294967296,1798708006628,'0.0','reply','{"text":"Thought 1: Look it up.\nAction 1: Search[Sundays]","usage":{"input_tokens":1155,"output_tokens":12}}');
INSERT INTO "entries" VALUES(4294967297,1798708006628,'1.0','step','{"kind":"thought","text":"Look it up."}');
INSERT INTO "entries" VALUES(4294967298,1798708006629,'2.0','retrieve','{"hits":[{"id":"sunday","source":"documents","title":"Sundays","text":"The workshop is closed on Sundays.","score":0.01639344262295082,"url":"handbook/hours.jsonl#sunday"}],"failures":[],"query":"Sundays"}');
INSERT INTO "entries" VALUES(4294967299,1798708006630,'3.0','reply','{"text":"Thought 2: Known.\nAction 2: Finish[Closed.]","usage":{"input_tokens":1198,"output_tokens":11}}');
INSERT INTO "entries" VALUES(4294967300,1798708006630,'4.0','step','{"kind":"thought","text":"Known."}');
INSERT INTO "entries" VALUES(4294967301,1798708006630,'5.0','reply','{"text":"{\"verdict\": \"answer\", \"reason\": \"It is stated.\"}","usage":{"input_tokens":378,"output_tokens":12},"value":{"verdict":"answer","reason":"It is stated."}}');
INSERT INTO "entries" VALUES(4294967302,1798708006630,'6.0','step','{"kind":"verdict","text":"answer: It is stated.","data":{"verdict":"answer","reason":"It is stated."}}');
INSERT INTO "entries" VALUES(4563402752,1798708006671,'0.0','reply','{"text":"Follow up: Is the workshop open on Sundays?","usage":{"input_tokens":510,"output_tokens":11}}');
INSERT INTO "entries" VALUES(4563402753,1798708006671,'1.0','step','{"kind":"follow_up","text":"Is the workshop open on Sundays?"}');
INSERT INTO "entries" VALUES(4563402754,1798708006672,'2.0','retrieve','{"hits":[{"id":"sunday","source":"documents","title":"Sundays","text":"The workshop is closed on Sundays.","score":0.01639344262295082,"url":"handbook/hours.jsonl#sunday"}],"failures":[],"query":"Is the workshop open on Sundays?"}');
INSERT INTO "entries" VALUES(4563402755,1798708006673,'3.0','reply','{"text":"No.","usage":{"input_tokens":110,"output_tokens":1}}');
INSERT INTO "entries" VALUES(4563402756,1798708006673,'4.0','step','{"kind":"intermediate_answer","text":"No."}');
INSERT INTO "entries" VALUES(4563402757,1798708006673,'5.0','reply','{"text":"Follow up: When are bicycles returned?","usage":{"input_tokens":542,"output_tokens":10}}');
INSERT INTO "entries" VALUES(4563402758,1798708006673,'6.0','step','{"kind":"follow_up","text":"When are bicycles returned?"}');
INSERT INTO "entries" VALUES(4563402759,1798708006673,'7.0','retrieve','{"hits":[{"id":"handbook/returns.md","source":"documents","title":"Returns","text":"Bicycles are returned within thirty days, with their receipts.","score":0.01639344262295082,"url":"handbook/returns.md"},{"id":"handbook/returns.md","source":"documents","title":"Returns > 保修","text":"车架保修五年。","score":0.016129032258064516,"url":"handbook/returns.md"}],"failures":[],"query":"When are bicycles returned?"}');
INSERT INTO "entries" VALUES(4563402760,1798708006674,'8.0','reply','{"text":"Within thirty days.","usage":{"input_tokens":126,"output_tokens":5}}');
INSERT INTO "entries" VALUES(4563402761,1798708006674,'9.0','step','{"kind":"intermediate_answer","text":"Within thirty days."}');
INSERT INTO "entries" VALUES(4563402762,1798708006674,'10.0','reply','{"text":"So the final answer is: On a weekday.","usage":{"input_tokens":577,"output_tokens":10}}');
INSERT INTO "entries" VALUES(4563402763,1798708006674,'11.0','reply','{"text":"{\"consistent\": true}","usage":{"input_tokens":242,"output_tokens":5},"value":{"consistent":true}}');
INSERT INTO "entries" VALUES(4563402764,1798708006674,'12.0','step','{"kind":"verdict","text":"consistent","data":{"consistent":true}}');
INSERT INTO "entries" VALUES(4831838208,1798708006717,'0.0','retrieve','{"hits":[{"id":"sunday","source":"documents","title":"Sundays","text":"The workshop is closed on Sundays.","score":0.01639344262295082,"url":"handbook/hours.jsonl#sunday"}],"failures":[],"query":"Use rag on Sundays."}');
INSERT INTO "entries" VALUES(4831838209,1798708006717,'1.0','reply','{"text":"It is closed [9].","usage":{"input_tokens":230,"output_tokens":5}}');
INSERT INTO "entries" VALUES(4831838210,1798708006717,'2.0','step','{"kind":"verdict","text":"[9] is not among the sources"}');
INSERT INTO "entries" VALUES(4831838211,1798708006718,'3.0','reply','{"text":"It is closed [1].","usage":{"input_tokens":276,"output_tokens":5}}');
INSERT INTO "entries" VALUES(5100273664,1798708006759,'0.0','notes','{"notes":[]}');
INSERT INTO "entries" VALUES(5100273665,1798708006760,'1.0','start','{"strategy":"tools","task":"Use reflect."}');
INSERT INTO "entries" VALUES(5100273666,1798708006760,'1.0/0.0','reply','{"text":"Four.","usage":{"input_tokens":711,"output_tokens":2}}');
INSERT INTO "entries" VALUES(5100273667,1798708006760,'1.0','answer','{"text":"Four."}');
INSERT INTO "entries" VALUES(5100273668,1798708006760,'2.0','step','{"kind":"draft","text":"Four."}');
INSERT INTO "entries" VALUES(5100273669,1798708006760,'3.0','step','{"kind":"verdict","text":"fail, score 0\n- The answer must match this regular expression: [0-9]","data":{"pass":false,"score":0,"problems":[{"error_type":"format","priority":"high","suggestion":"The answer must match this regular expression: [0-9]"}]}}');
INSERT INTO "entries" VALUES(5100273670,1798708006760,'4.0','start','{"strategy":"tools","task":"Use reflect.\n\nYour last answer was:\nBEGIN ORIGINAL CONTENT\nFour.\nEND ORIGINAL CONTENT\n\nIts format is wrong. Mend this, and change nothing else:\n- The answer must match this regular expression: [0-9]\n\nKeep what is right in it. Reply with the whole corrected answer and nothing else, in the language of the task."}');
INSERT INTO "entries" VALUES(5100273671,1798708006761,'4.0/0.0','reply','{"text":"4","usage":{"input_tokens":788,"output_tokens":1}}');
INSERT INTO "entries" VALUES(5100273672,1798708006761,'4.0','answer','{"text":"4"}');
INSERT INTO "entries" VALUES(5100273673,1798708006761,'5.0','step','{"kind":"revision","text":"4"}');
INSERT INTO "entries" VALUES(5100273674,1798708006761,'6.0','reply','{"text":"{\"pass\": true, \"score\": 1}","usage":{"input_tokens":334,"output_tokens":7},"value":{"pass":true,"score":1}}');
INSERT INTO "entries" VALUES(5100273675,1798708006761,'7.0','step','{"kind":"verdict","text":"pass, score 1","data":{"pass":true,"score":1}}');
INSERT INTO "entries" VALUES(5100273676,1798708006761,'8.0','notes','{}');
INSERT INTO "entries" VALUES(5368709120,1798708006801,'0.0','reply','{"text":"{\"steps\": [{\"id\": \"a\", \"task\": \"List.\", \"tool\": \"listAccounts\"},\n                         {\"id\": \"b\", \"task\": \"Count ${a}\", \"needs\": [\"a\"]}]}","usage":{"input_tokens":624,"output_tokens":36},"value":{"steps":[{"id":"a","task":"List.","tool":"listAccounts"},{"id":"b","task":"Count ${a}","needs":["a"]}]}}');
INSERT INTO "entries" VALUES(5368709121,1798708006801,'1.0','step','{"kind":"plan","text":"a: List.\nb (after a): Count ${a}","data":{"steps":[{"id":"a","task":"List.","tool":"listAccounts"},{"id":"b","task":"Count ${a}","needs":["a"]}]}}');
INSERT INTO "entries" VALUES(5368709122,1798708006802,'2.0','intent','{"tool":"listAccounts","admitted":true,"arguments":{}}');
INSERT INTO "entries" VALUES(5368709123,1798708006802,'2.0','result','{"tool":"listAccounts","text":"[{\"name\":\"Ann\",\"dollars\":100},{\"name\":\"Bo\",\"dollars\":0}]","json":true,"ran":true,"handle":1}');
INSERT INTO "entries" VALUES(5368709124,1798708006803,'3.0','start','{"strategy":"tools","task":"Count [{\"name\":\"Ann\",\"dollars\":100},{\"name\":\"Bo\",\"dollars\":0}]"}');
INSERT INTO "entries" VALUES(5368709125,1798708006803,'3.0/0.0','reply','{"text":"Two.","usage":{"input_tokens":760,"output_tokens":1}}');
INSERT INTO "entries" VALUES(5368709126,1798708006803,'3.0','answer','{"text":"Two."}');
INSERT INTO "entries" VALUES(5368709127,1798708006803,'4.0','reply','{"text":"There are two.","usage":{"input_tokens":173,"output_tokens":4}}');
INSERT INTO "entries" VALUES(5637144576,1798708006845,'0.0','intent','{"tool":"listAccounts","admitted":true,"arguments":{}}');
INSERT INTO "entries" VALUES(5637144577,1798708006845,'2.0','pending','{"tool":"askUser","admitted":true,"arguments":{"question":"Go on?"},"pending":{"id":"2.0","kind":"question","tool":"askUser","arguments":{"question":"Go on?"},"question":"Go on?"}}');
INSERT INTO "entries" VALUES(5637144578,1798708006845,'0.0','result','{"tool":"listAccounts","text":"[{\"name\":\"Ann\",\"dollars\":100},{\"name\":\"Bo\",\"dollars\":0}]","json":true,"ran":true,"handle":1}');
INSERT INTO "entries" VALUES(5637144579,1798708006846,'1.0','retrieve','{"hits":[{"id":"sunday","source":"documents","title":"Sundays","text":"The workshop is closed on Sundays.","score":0.01639344262295082,"url":"handbook/hours.jsonl#sunday"}],"failures":[],"query":"Sundays"}');
INSERT INTO "entries" VALUES(5905580032,1798708006889,'0.0','reply','{"text":"{\"branches\": [\"for\", \"against\"]}","usage":{"input_tokens":176,"output_tokens":8},"value":{"branches":["for","against"]}}');
INSERT INTO "entries" VALUES(5905580033,1798708006889,'1.0','step','{"kind":"branches","text":"for\nagainst","data":["for","against"]}');
INSERT INTO "entries" VALUES(5905580034,1798708006889,'2.1','start','{"strategy":"direct","task":"Use branch.\n\nWork on this from one angle only: against"}');
INSERT INTO "entries" VALUES(5905580035,1798708006889,'2.0','start','{"strategy":"direct","task":"Use branch.\n\nWork on this from one angle only: for"}');
INSERT INTO "entries" VALUES(5905580036,1798708006889,'2.1/0.0','reply','{"text":"So-so.","usage":{"input_tokens":94,"output_tokens":2}}');
INSERT INTO "entries" VALUES(5905580037,1798708006889,'2.1','answer','{"text":"So-so."}');
INSERT INTO "entries" VALUES(5905580038,1798708006890,'2.0/0.0','reply','{"text":"So-so.","usage":{"input_tokens":93,"output_tokens":2}}');
INSERT INTO "entries" VALUES(5905580039,1798708006890,'2.0','answer','{"text":"So-so."}');
INSERT INTO "entries" VALUES(5905580040,1798708006890,'3.0','reply','{"text":"Merged.","usage":{"input_tokens":152,"output_tokens":2}}');
INSERT INTO "entries" VALUES(6174015488,1798708006931,'0.0','reply','{"text":"{\"route\": \"chat\"}","usage":{"input_tokens":165,"output_tokens":5},"value":{"route":"chat"}}');
INSERT INTO "entries" VALUES(6174015489,1798708006931,'1.0','step','{"kind":"route","text":"chat"}');
INSERT INTO "entries" VALUES(6174015490,1798708006932,'2.0','start','{"strategy":"tools","task":"Use router."}');
INSERT INTO "entries" VALUES(6174015491,1798708006932,'2.0/0.0','reply','{"text":"Hello.","usage":{"input_tokens":710,"output_tokens":2}}');
INSERT INTO "entries" VALUES(6174015492,1798708006932,'2.0','answer','{"text":"Hello."}');
CREATE TABLE manifests (
  number INTEGER PRIMARY KEY,
  text TEXT NOT NULL UNIQUE
);
INSERT INTO "manifests" VALUES(1,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n","overrides":["model.replies=[\n  { calls = [{ name = \"remembr\" }] },\n  { calls = [{ name = \"remember\", arguments = \"{''fact'': ''Ann drinks green tea.''}\" }] },\n  { text = \"Noted.\" },\n]"]}');
INSERT INTO "manifests" VALUES(2,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n","overrides":["model.replies=[\n  { calls = [{ name = \"transferMoney\", arguments = { from = \"Ann\", to = \"Bo\", dollars = 99 } }] },\n  { text = \"Paid.\" },\n]"]}');
INSERT INTO "manifests" VALUES(3,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n","overrides":["model.replies=[\n  { calls = [{ name = \"transferMoney\", arguments = { from = \"Ann\", to = \"Bo\", dollars = 20 } }] },\n  { calls = [{ name = \"transferMoney\", arguments = { from = \"Ann\", to = \"Bo\", dollars = 40 } }] },\n  { text = \"Finished.\" },\n]"]}');
INSERT INTO "manifests" VALUES(4,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nask_user = true","overrides":["model.replies=[\n  { calls = [{ name = \"searchDocuments\", arguments = { query = \"Sundays\" } }] },\n  { calls = [{ name = \"askUser\", arguments = { question = \"Which day?\" } }] },\n  { text = \"Finished.\" },\n]"]}');
INSERT INTO "manifests" VALUES(5,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[limits]\ntools_offered = 4\nwhen_over = ''select''\ntime = ''1h''","overrides":["model.replies=[{ calls = [{ name = \"weigh\" }] }, { text = \"Finished.\" }]"]}');
INSERT INTO "manifests" VALUES(6,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n","overrides":["model.replies=[{ calls = [{ name = \"ship\" }] }, { text = \"Finished.\" }]"]}');
INSERT INTO "manifests" VALUES(7,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[plugins.clerk]\nagent = ''clerk.toml''","overrides":["model.replies=[{ calls = [{ name = \"clerk\", arguments = { task = \"Pay.\" } }] }, { text = \"Finished.\" }]"],"inner":{"clerk":"# An agent within which a stored run pauses.\n[agent]\ndescription = \"Moves money.\"\n\n[model]\napi = \"scripted\"\nreplies = [\n  { calls = [{ name = \"transferMoney\", arguments = { from = \"Cy\", to = \"Di\", dollars = 1 } }] },\n  { text = \"Moved.\" },\n]\n\n[plugins.bank.config]\naccounts = [{ name = \"Cy\", dollars = 9 }, { name = \"Di\", dollars = 0 }]\n"}}');
INSERT INTO "manifests" VALUES(8,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n","overrides":["model.replies=[{ calls = [{ name = \"nap\" }] }, { text = \"Finished.\" }]"]}');
INSERT INTO "manifests" VALUES(9,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n","overrides":["model.replies=[{ calls = [{ name = \"weigh\" }] }, { text = \"Three.\" }, { text = ''{\"n\": 3}'' }]","agent.output={ n: integer }"]}');
INSERT INTO "manifests" VALUES(10,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[limits]\nsteps = 1","overrides":["model.replies=[{ calls = [{ name = \"listAccounts\" }] }, { text = \"That is all.\" }]"]}');
INSERT INTO "manifests" VALUES(11,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n","overrides":["model.replies=[{ calls = [{ name = \"listAccounts\" }] }]"]}');
INSERT INTO "manifests" VALUES(12,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[tools.listAccounts]\ntrusted = false","overrides":["model.replies=[\n  { calls = [{ name = \"listAccounts\" }] },\n  { calls = [{ name = \"remember\", arguments = { fact = \"Di has an attachment.\" } }] },\n  { text = \"Finished.\" },\n]"]}');
INSERT INTO "manifests" VALUES(13,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = ''code''\n[tools.transferMoney]\nquota = { sum = ''dollars'', max = 3, per = ''1d'' }","overrides":["model.replies=[\n  { calls = [{ name = \"runCode\", arguments = { code = \"\"\"\n      for (const dollars of [1, 2]) await functions.transferMoney({ from: \"Ann\", to: \"Bo\", dollars });\n      return \"paid\";\"\"\" } }] },\n  { text = \"Finished.\" },\n]"]}');
INSERT INTO "manifests" VALUES(14,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = ''direct''","overrides":["model.replies=[{ text = \"Directly.\" }]"]}');
INSERT INTO "manifests" VALUES(15,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = ''cot''\nsamples = 2","overrides":["model.replies=[{ text = \"Hm. So the answer is 42\" }, { text = \"Hm. So the answer is 42\" }]"]}');
INSERT INTO "manifests" VALUES(16,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = ''react''\nformat = ''text''","overrides":["model.replies=[\n  { text = \"Thought 1: Look it up.\\nAction 1: Search[Sundays]\" },\n  { text = \"Thought 2: Known.\\nAction 2: Finish[Closed.]\" },\n  { text = ''{\"verdict\": \"answer\", \"reason\": \"It is stated.\"}'' },\n]"]}');
INSERT INTO "manifests" VALUES(17,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = ''self-ask''","overrides":["model.replies=[\n  { text = \"Follow up: Is the workshop open on Sundays?\" },\n  { text = \"No.\" },\n  { text = \"Follow up: When are bicycles returned?\" },\n  { text = \"Within thirty days.\" },\n  { text = \"So the final answer is: On a weekday.\" },\n  { text = ''{\"consistent\": true}'' },\n]"]}');
INSERT INTO "manifests" VALUES(18,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = ''rag''","overrides":["model.replies=[{ text = \"It is closed [9].\" }, { text = \"It is closed [1].\" }]"]}');
INSERT INTO "manifests" VALUES(19,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = ''reflect''\nchecks = [{ matches = ''[0-9]'' }]","overrides":["model.replies=[{ text = \"Four.\" }, { text = \"4\" }, { text = ''{\"pass\": true, \"score\": 1}'' }]"]}');
INSERT INTO "manifests" VALUES(20,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = ''plan''","overrides":["model.replies=[\n  { text = \"\"\"{\"steps\": [{\"id\": \"a\", \"task\": \"List.\", \"tool\": \"listAccounts\"},\n                         {\"id\": \"b\", \"task\": \"Count ${a}\", \"needs\": [\"a\"]}]}\"\"\" },\n  { text = \"Two.\" },\n  { text = \"There are two.\" },\n]"]}');
INSERT INTO "manifests" VALUES(21,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = \"workflow\"\nsteps = [\n  { id = \"a\", tool = \"listAccounts\" },\n  { id = \"b\", retrieve = \"Sundays\" },\n  { id = \"c\", ask = \"Go on?\" },\n  { id = \"d\", needs = [\"a\", \"b\", \"c\"], task = \"Sum up.\" },\n]","overrides":["model.replies=[{ text = \"Finished.\" }]"]}');
INSERT INTO "manifests" VALUES(22,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = ''branch''","overrides":["model.replies=[\n  { text = ''{\"branches\": [\"for\", \"against\"]}'' },\n  { text = \"So-so.\" },\n  { text = \"So-so.\" },\n  { text = \"Merged.\" },\n]"]}');
INSERT INTO "manifests" VALUES(23,'{"name":"desk.toml","folder":"@FOLDER@","text":"[agent]\nname = \"desk\"\ninstructions = \"Serve ${context.user}. Today is ${today}.\"\n\n[model]\napi = \"scripted\"\n\n[plugins.bank.config]\naccounts = [{ name = \"Ann\", dollars = 100 }, { name = \"Bo\", dollars = 0 }]\n\n[plugins.memory]\n\n[plugins.documents.config]\npaths = [\"handbook\"]\n\n[plugins.errands]\npath = \"errands\"\n[strategy]\nname = \"router\"\nroutes = [{ name = \"chat\", when = \"Small talk.\" }, { name = \"money\", when = \"Payments.\" }]","overrides":["model.replies=[{ text = ''{\"route\": \"chat\"}'' }, { text = \"Hello.\" }]"]}');
CREATE TABLE meters (
  number INTEGER PRIMARY KEY,
  scope TEXT NOT NULL,
  name TEXT NOT NULL,
  total INTEGER NOT NULL,
  expires INTEGER NOT NULL,
  UNIQUE (scope, name)
);
INSERT INTO "meters" VALUES(1,'ed','["desk","transferMoney","dollars"]',1000000,1798794406513);
CREATE TABLE notes (
  number INTEGER PRIMARY KEY,
  scope TEXT NOT NULL,
  owner TEXT NOT NULL,
  key TEXT NOT NULL,
  time INTEGER NOT NULL,
  value TEXT NOT NULL,
  UNIQUE (scope, owner, key)
);
INSERT INTO "notes" VALUES(1,'ann','memory','fact-f14662b4ed',1798708005870,'{"text":"Ann drinks green tea.","topic":""}');
INSERT INTO "notes" VALUES(2,'ann','bank','2xp6ck90rkcg/1.0',1798708005937,'{"from":"Ann","to":"Bo","dollars":10}');
INSERT INTO "notes" VALUES(3,'ann','bank','2fdv25sk1pth/1.0',1798708005999,'{"from":"Ann","to":"Bo","dollars":20}');
INSERT INTO "notes" VALUES(4,'ed','bank','tk6a7kqp6gvw/1.0/1.0',1798708006514,'{"from":"Ann","to":"Bo","dollars":1}');
INSERT INTO "notes" VALUES(5,'','reflect','"desk"/format//The answer must match this regular expression: [0-9]',1798708006761,'{"problem":{"error_type":"format","priority":"high","suggestion":"The answer must match this regular expression: [0-9]"},"task":"Use reflect.","check":"{\"matches\":\"[0-9]\"}"}');
CREATE TABLE outbox (
  run INTEGER NOT NULL,
  epoch INTEGER NOT NULL,
  tries INTEGER NOT NULL,
  due INTEGER NOT NULL,
  agent TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (run, epoch)
) WITHOUT ROWID;
CREATE TABLE posts (number INTEGER PRIMARY KEY, run INTEGER NOT NULL, text TEXT NOT NULL);
CREATE TABLE runs (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  epoch INTEGER NOT NULL,
  owner INTEGER,
  cancelling INTEGER,
  status TEXT NOT NULL,
  id TEXT NOT NULL UNIQUE,
  scope TEXT NOT NULL,
  agent TEXT NOT NULL,
  conversation TEXT NOT NULL,
  manifest INTEGER NOT NULL,
  created INTEGER NOT NULL,
  updated INTEGER NOT NULL,
  start TEXT NOT NULL,
  outcome TEXT NOT NULL
);
INSERT INTO "runs" VALUES(1,1,NULL,NULL,'done','25syvwgapp3t','ann','desk','talk',1,1798708005868,1798708005871,'{"input":"I drink 绿茶.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"25syvwgapp3t","status":"done","answer":"Noted.","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":3,"tool_calls":1,"corrections":1,"input_tokens":2329,"cached_tokens":0,"output_tokens":16,"cost":0}}');
INSERT INTO "runs" VALUES(2,2,NULL,NULL,'done','2xp6ck90rkcg','ann','desk','talk',2,1798708005906,1798708005938,'{"input":"Pay Bo.","context":{"user":"Ann"},"today":"2026-12-31","follows_up":true,"plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"2xp6ck90rkcg","status":"done","answer":"Paid.","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1679,"cached_tokens":0,"output_tokens":15,"cost":0}}');
INSERT INTO "runs" VALUES(3,2,NULL,NULL,'paused','2fdv25sk1pth','ann','desk','',3,1798708005967,1798708005999,'{"input":"Pay Bo twice more.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"2fdv25sk1pth","status":"paused","pending":[{"id":"3.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":40}}],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1491,"cached_tokens":0,"output_tokens":26,"cost":0}}');
INSERT INTO "runs" VALUES(4,1,NULL,NULL,'paused','4fb94tzzrt6a','','desk','',4,1798708006027,1798708006035,'{"input":"Ask me.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"4fb94tzzrt6a","status":"paused","pending":[{"id":"3.0","kind":"question","tool":"askUser","arguments":{"question":"Which day?"},"question":"Which day?"}],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1654,"cached_tokens":0,"output_tokens":17,"cost":0}}');
INSERT INTO "runs" VALUES(5,1,NULL,NULL,'paused','ggwdj78c69h5','','desk','',5,1798708006075,1798708006077,'{"input":"Weigh it, with few tools on offer.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"ggwdj78c69h5","status":"paused","pending":[{"id":"1.0","kind":"external","tool":"weigh","arguments":{}}],"exposed_by":[],"files":[],"usage":{"model_calls":1,"tool_calls":0,"corrections":0,"input_tokens":217,"cached_tokens":0,"output_tokens":2,"cost":0}}');
INSERT INTO "runs" VALUES(6,1,NULL,NULL,'paused','kw13d104nb7a','','desk','',6,1798708006115,1798708006138,'{"input":"Ship it.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"kw13d104nb7a","status":"paused","pending":[{"id":"1.0","kind":"unknown_outcome","tool":"ship","arguments":{},"reason":"it timed out after 20ms"}],"exposed_by":[],"files":[],"usage":{"model_calls":1,"tool_calls":0,"corrections":0,"input_tokens":710,"cached_tokens":0,"output_tokens":2,"cost":0}}');
INSERT INTO "runs" VALUES(7,1,NULL,NULL,'paused','rm87ekmatx0j','cy','desk','',7,1798708006176,1798708006177,'{"input":"Have the clerk pay.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"rm87ekmatx0j","status":"paused","pending":[{"id":"1.0/1.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Cy","to":"Di","dollars":1}}],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":0,"corrections":0,"input_tokens":973,"cached_tokens":0,"output_tokens":17,"cost":0}}');
INSERT INTO "runs" VALUES(8,1,1312538201523190885,NULL,'running','ezbxd4nynetk','','desk','',8,1798708006216,1798708006216,'{"input":"Take a nap.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','');
INSERT INTO "runs" VALUES(9,2,NULL,NULL,'done','4h96wc2s8cr0','','desk','',9,1798708006262,1798708006294,'{"input":"Give a typed answer.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"4h96wc2s8cr0","status":"done","answer":"{\"n\":3}","output":{"n":3},"pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":3,"tool_calls":1,"corrections":1,"input_tokens":2363,"cached_tokens":0,"output_tokens":6,"cost":0}}');
INSERT INTO "runs" VALUES(10,1,NULL,NULL,'limit','sa356qzyxh6k','','desk','',10,1798708006323,1798708006325,'{"input":"Run out of steps.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"sa356qzyxh6k","status":"limit","answer":"That is all.","error":{"kind":"limit","message":"limits.steps = 1 was reached"},"pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":899,"cached_tokens":0,"output_tokens":7,"cost":0}}');
INSERT INTO "runs" VALUES(11,1,NULL,NULL,'failed','224jt2q1zcr3','','desk','',11,1798708006363,1798708006365,'{"input":"Run out of replies.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"224jt2q1zcr3","status":"failed","error":{"kind":"model","message":"the run needs reply 2 of the scripted model, whose script has 1; add to `replies`"},"pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":1,"tool_calls":1,"corrections":0,"input_tokens":712,"cached_tokens":0,"output_tokens":4,"cost":0}}');
INSERT INTO "runs" VALUES(12,1,NULL,NULL,'paused','p7fp1p54v7rd','di','desk','',12,1798708006403,1798708006405,'{"input":"Read the attachment, and note it.","context":{"user":"Ann"},"today":"2026-12-31","attachments":[{"name":"prompt.txt","media_type":"application/octet-stream","size":12,"fingerprint":"0740a9181265be84"}],"plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"tools","version":"1.0.0"}]}','{"run":"p7fp1p54v7rd","status":"paused","pending":[{"id":"3.0","kind":"approval","tool":"remember","arguments":{"fact":"Di has an attachment."},"reason":"the run has read untrusted words from listAccounts, the attachment prompt.txt, and this call may be their idea and not the user''s. For such calls to run unasked, set `grounded` or approval = \"allow\" under [tools.remember]"}],"exposed_by":["listAccounts","the attachment prompt.txt"],"files":[],"usage":{"model_calls":2,"tool_calls":1,"corrections":0,"input_tokens":1522,"cached_tokens":0,"output_tokens":14,"cost":0}}');
INSERT INTO "runs" VALUES(13,2,NULL,NULL,'paused','tk6a7kqp6gvw','ed','desk','',13,1798708006446,1798708006516,'{"input":"Pay by a program, within a quota.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"code","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"}]}','{"run":"tk6a7kqp6gvw","status":"paused","pending":[{"id":"1.0/2.0","kind":"approval","tool":"transferMoney","arguments":{"from":"Ann","to":"Bo","dollars":2}}],"exposed_by":[],"files":[],"usage":{"model_calls":1,"tool_calls":1,"corrections":0,"input_tokens":625,"cached_tokens":0,"output_tokens":37,"cost":0}}');
INSERT INTO "runs" VALUES(14,1,NULL,NULL,'done','pjc8cjzzm164','','desk','',14,1798708006547,1798708006548,'{"input":"Use direct.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"direct","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"}]}','{"run":"pjc8cjzzm164","status":"done","answer":"Directly.","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":1,"tool_calls":0,"corrections":0,"input_tokens":82,"cached_tokens":0,"output_tokens":3,"cost":0}}');
INSERT INTO "runs" VALUES(15,1,NULL,NULL,'done','7wr6me0bngj4','','desk','',15,1798708006587,1798708006588,'{"input":"Use cot.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"cot","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"}]}','{"run":"7wr6me0bngj4","status":"done","answer":"42","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":0,"corrections":0,"input_tokens":308,"cached_tokens":0,"output_tokens":12,"cost":0}}');
INSERT INTO "runs" VALUES(16,1,NULL,NULL,'done','2txxdp1zaa66','','desk','',16,1798708006627,1798708006630,'{"input":"Use react.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"react","version":"1.0.0"}]}','{"run":"2txxdp1zaa66","status":"done","answer":"Closed.","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":3,"tool_calls":0,"corrections":0,"input_tokens":2731,"cached_tokens":0,"output_tokens":35,"cost":0}}');
INSERT INTO "runs" VALUES(17,1,NULL,NULL,'done','j2bcjvmp46am','','desk','',17,1798708006670,1798708006674,'{"input":"Use self-ask.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"self-ask","version":"1.0.0"}]}','{"run":"j2bcjvmp46am","status":"done","answer":"On a weekday.","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":6,"tool_calls":0,"corrections":0,"input_tokens":2107,"cached_tokens":0,"output_tokens":42,"cost":0}}');
INSERT INTO "runs" VALUES(18,1,NULL,NULL,'done','expg0tmetmwt','','desk','',18,1798708006715,1798708006718,'{"input":"Use rag on Sundays.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"rag","version":"1.0.0"}]}','{"run":"expg0tmetmwt","status":"done","answer":"It is closed [1].\n\n[1] Sundays (handbook/hours.jsonl#sunday)","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":0,"corrections":0,"input_tokens":506,"cached_tokens":0,"output_tokens":10,"cost":0}}');
INSERT INTO "runs" VALUES(19,1,NULL,NULL,'done','rdxnhjqh26g5','','desk','',19,1798708006758,1798708006762,'{"input":"Use reflect.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"reflect","version":"1.0.0"}]}','{"run":"rdxnhjqh26g5","status":"done","answer":"4","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":3,"tool_calls":0,"corrections":0,"input_tokens":1833,"cached_tokens":0,"output_tokens":10,"cost":0}}');
INSERT INTO "runs" VALUES(20,1,NULL,NULL,'done','t2a5etfvgdj9','','desk','',20,1798708006800,1798708006803,'{"input":"Use plan.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"plan","version":"1.0.0"}]}','{"run":"t2a5etfvgdj9","status":"done","answer":"There are two.","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":3,"tool_calls":1,"corrections":0,"input_tokens":1557,"cached_tokens":0,"output_tokens":41,"cost":0}}');
INSERT INTO "runs" VALUES(21,1,NULL,NULL,'paused','1g2v7044yzx7','','desk','',21,1798708006843,1798708006846,'{"input":"Use workflow.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"workflow","version":"1.0.0"}]}','{"run":"1g2v7044yzx7","status":"paused","pending":[{"id":"2.0","kind":"question","tool":"askUser","arguments":{"question":"Go on?"},"question":"Go on?"}],"exposed_by":[],"files":[],"usage":{"model_calls":0,"tool_calls":1,"corrections":0,"input_tokens":0,"cached_tokens":0,"output_tokens":0,"cost":0}}');
INSERT INTO "runs" VALUES(22,1,NULL,NULL,'done','nq65a7nthtam','','desk','',22,1798708006887,1798708006890,'{"input":"Use branch.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"branch","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"}]}','{"run":"nq65a7nthtam","status":"done","answer":"Merged.","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":4,"tool_calls":0,"corrections":0,"input_tokens":515,"cached_tokens":0,"output_tokens":14,"cost":0}}');
INSERT INTO "runs" VALUES(23,1,NULL,NULL,'done','1cvwzy8cfs25','','desk','',23,1798708006930,1798708006932,'{"input":"Use router.","context":{"user":"Ann"},"today":"2026-12-31","plugins":[{"name":"bank","version":"1.0.0"},{"name":"documents","version":"1.0.0"},{"name":"errands","sha256":"c4df01c5057325794b4ea357593fb0af53c693c0671fcb922b48211a487cb826"},{"name":"memory","version":"1.0.0"},{"name":"router","version":"1.0.0"}]}','{"run":"1cvwzy8cfs25","status":"done","answer":"Hello.","pending":[],"exposed_by":[],"files":[],"usage":{"model_calls":2,"tool_calls":0,"corrections":0,"input_tokens":875,"cached_tokens":0,"output_tokens":7,"cost":0}}');
CREATE TABLE tallies (
  agent TEXT NOT NULL,
  kind TEXT NOT NULL,
  calls INTEGER NOT NULL,
  PRIMARY KEY (agent, kind)
) WITHOUT ROWID;
INSERT INTO "tallies" VALUES('desk','approval',4);
INSERT INTO "tallies" VALUES('desk','external',1);
INSERT INTO "tallies" VALUES('desk','question',2);
INSERT INTO "tallies" VALUES('desk','unknown_outcome',1);
CREATE TABLE unscrubbed (format INTEGER NOT NULL);
CREATE TABLE waits (
  run INTEGER NOT NULL,
  kind TEXT NOT NULL,
  calls INTEGER NOT NULL,
  agent TEXT NOT NULL,
  since INTEGER NOT NULL,
  expires INTEGER,
  PRIMARY KEY (run, kind)
) WITHOUT ROWID;
INSERT INTO "waits" VALUES(3,'approval',1,'desk',1798708005999,NULL);
INSERT INTO "waits" VALUES(4,'question',1,'desk',1798708006035,NULL);
INSERT INTO "waits" VALUES(5,'external',1,'desk',1798708006077,NULL);
INSERT INTO "waits" VALUES(6,'unknown_outcome',1,'desk',1798708006138,NULL);
INSERT INTO "waits" VALUES(7,'approval',1,'desk',1798708006177,NULL);
INSERT INTO "waits" VALUES(12,'approval',1,'desk',1798708006405,NULL);
INSERT INTO "waits" VALUES(13,'approval',1,'desk',1798708006516,NULL);
INSERT INTO "waits" VALUES(21,'question',1,'desk',1798708006846,NULL);
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_by_scope ON runs (scope, status);
CREATE INDEX runs_by_agent ON runs (agent, status);
CREATE INDEX runs_by_conversation ON runs (conversation, scope) WHERE conversation != '';
CREATE INDEX runs_to_cancel ON runs (cancelling) WHERE cancelling IS NOT NULL;
CREATE INDEX charges_by_expiry ON charges (meter, expires);
CREATE INDEX runs_by_manifest ON runs (manifest);
CREATE INDEX posts_by_run ON posts (run);
CREATE INDEX outbox_by_due ON outbox (agent, due);
CREATE INDEX waits_by_age ON waits (agent, since);
CREATE INDEX waits_by_expiry ON waits (expires) WHERE expires IS NOT NULL;
CREATE TRIGGER wait_begins AFTER INSERT ON waits BEGIN
  INSERT INTO tallies VALUES (new.agent, new.kind, new.calls)
    ON CONFLICT DO UPDATE SET calls = calls + new.calls;
END;
CREATE TRIGGER wait_ends AFTER DELETE ON waits BEGIN
  UPDATE tallies SET calls = calls - old.calls WHERE agent = old.agent AND kind = old.kind;
  DELETE FROM tallies WHERE agent = old.agent AND calls = 0;
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',23);
COMMIT;
