BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE api_keys (
	id TEXT NOT NULL, 
	workflow TEXT NOT NULL, 
	label TEXT NOT NULL, 
	key_hash TEXT NOT NULL, 
	hint TEXT NOT NULL, 
	per_minute INTEGER NOT NULL, 
	at_once INTEGER NOT NULL, 
	created_by TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE, 
	revoked_at DOUBLE, 
	CONSTRAINT pk_api_keys PRIMARY KEY (id), 
	CONSTRAINT uq_api_keys_key_hash UNIQUE (key_hash)
);
CREATE TABLE audit (
	id TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	actor TEXT NOT NULL, 
	action TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	succeeded BOOLEAN NOT NULL, 
	address TEXT, 
	details JSON NOT NULL, 
	CONSTRAINT pk_audit PRIMARY KEY (id)
);
CREATE TABLE business_keys (
	scope TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	path TEXT NOT NULL, 
	is_done BOOLEAN NOT NULL, 
	output JSON, 
	waiting_runs JSON NOT NULL, 
	CONSTRAINT pk_business_keys PRIMARY KEY (scope, "key")
);
INSERT INTO "business_keys" VALUES('draws','A1','r6637a6a3ef190b6e624','draw',1,9.34223269684406609769e-02,'[]');
CREATE TABLE calls (
	request_key TEXT NOT NULL, 
	workflow TEXT NOT NULL, 
	caller TEXT NOT NULL, 
	thread TEXT, 
	called_at DOUBLE NOT NULL, 
	is_watched BOOLEAN NOT NULL, 
	reported_end DOUBLE, 
	CONSTRAINT pk_calls PRIMARY KEY (request_key)
);
CREATE TABLE conversations (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	title TEXT NOT NULL, 
	body JSON NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	turn TEXT, 
	held_until DOUBLE NOT NULL, 
	activity TEXT, 
	CONSTRAINT pk_conversations PRIMARY KEY (id)
);
CREATE TABLE data_sets (
	workflow TEXT NOT NULL, 
	name TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	folder TEXT NOT NULL, 
	count INTEGER NOT NULL, 
	saved_at DOUBLE NOT NULL, 
	cases JSON NOT NULL, 
	CONSTRAINT pk_data_sets PRIMARY KEY (workflow, name)
);
CREATE TABLE deliveries (
	id TEXT NOT NULL, 
	workflow TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	status TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	next_at DOUBLE, 
	error JSON, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_deliveries PRIMARY KEY (id)
);
CREATE TABLE documents (
	digest TEXT NOT NULL, 
	body JSON NOT NULL, 
	CONSTRAINT pk_documents PRIMARY KEY (digest)
);
INSERT INTO "documents" VALUES('867c10efd06bd232982a96542ed3419f74bf4015cdd58c583cec0612cfeec234','{"nodes":[{"id":"draw","type":"function","props":{"code":"return Math.random()"},"once":{"scope":"draws","key":"A1"}},{"id":"end","type":"output","props":{"value":"{{ draw }}"}}],"edges":[{"from":"draw","to":"end"}],"name":"keyed"}');
INSERT INTO "documents" VALUES('ed046fa95bac4227b383c016a471bf799bc4c46d3cac23a066af5280735aa8a8','{"nodes":[{"id":"draw","type":"function","props":{"code":"return Math.random()"}},{"id":"end","type":"output","props":{"value":"{{ draw }}"}}],"edges":[{"from":"draw","to":"end"}],"name":"amount"}');
INSERT INTO "documents" VALUES('47171e863313ffb9feeb6f1e4b3578cd3e97e5ce21faebcfe38b8bac1bd10a44','{"nodes":[{"id":"due","type":"trigger_schedule","props":{"cron":"0 9 * * *","timezone":"Asia/Shanghai"}},{"id":"each","type":"foreach","props":{"items":["\u7532","\u4e59"],"body":{"nodes":[{"id":"one","type":"subflow","props":{"workflow":"amount"}},{"id":"pair","type":"output","props":{"value":"{{ [item, one] }}"}}],"edges":[{"from":"one","to":"pair"}]}}},{"id":"ok","type":"approval","props":{"title":"\u4ed8\u6b3e\uff1f","details":"{{ each }}"}},{"id":"end","type":"output","props":{"value":"{{ each }}"}}],"edges":[{"from":"due","to":"each"},{"from":"each","to":"ok"},{"from":"ok","to":"end"}],"name":"\u4ed8\u6b3e"}');
CREATE TABLE downloads (
	token_digest TEXT NOT NULL, 
	path TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_downloads PRIMARY KEY (token_digest)
);
CREATE TABLE evaluation_cases (
	evaluation TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	given JSON NOT NULL, 
	run_id TEXT, 
	claimed_by TEXT, 
	passed BOOLEAN, 
	outcome JSON, 
	CONSTRAINT pk_evaluation_cases PRIMARY KEY (evaluation, position)
);
CREATE TABLE evaluations (
	id TEXT NOT NULL, 
	workflow TEXT NOT NULL, 
	status TEXT NOT NULL, 
	terms JSON NOT NULL, 
	error JSON, 
	started_by TEXT NOT NULL, 
	started_at DOUBLE NOT NULL, 
	CONSTRAINT pk_evaluations PRIMARY KEY (id)
);
CREATE TABLE executors (
	id TEXT NOT NULL, 
	serves BOOLEAN NOT NULL, 
	labels JSON NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	CONSTRAINT pk_executors PRIMARY KEY (id)
);
CREATE TABLE knowledge_documents (
	id TEXT NOT NULL, 
	knowledge TEXT NOT NULL, 
	name TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	passages INTEGER NOT NULL, 
	words INTEGER NOT NULL, 
	unread_pages JSON NOT NULL, 
	added_at DOUBLE NOT NULL, 
	embedder TEXT, 
	vectors BLOB, 
	CONSTRAINT pk_knowledge_documents PRIMARY KEY (id)
);
CREATE TABLE knowledge_passages (
	document TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	page INTEGER, 
	heading TEXT, 
	CONSTRAINT pk_knowledge_passages PRIMARY KEY (document, position)
);
CREATE TABLE knowledge_terms (
	document TEXT NOT NULL, 
	term TEXT NOT NULL, 
	postings BLOB NOT NULL, 
	CONSTRAINT pk_knowledge_terms PRIMARY KEY (document, term)
)
 WITHOUT ROWID

;
CREATE TABLE leases (
	resource TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	executor TEXT NOT NULL, 
	CONSTRAINT pk_leases PRIMARY KEY (resource)
);
CREATE TABLE notices (
	subject TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	due_at DOUBLE, 
	CONSTRAINT pk_notices PRIMARY KEY (subject)
);
CREATE TABLE paces (
	workflow TEXT NOT NULL, 
	next_at DOUBLE NOT NULL, 
	CONSTRAINT pk_paces PRIMARY KEY (workflow)
);
CREATE TABLE questions (
	id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	path TEXT NOT NULL, 
	node TEXT NOT NULL, 
	question JSON NOT NULL, 
	is_open BOOLEAN NOT NULL, 
	answer JSON, 
	asked_at DOUBLE NOT NULL, 
	expires_at DOUBLE, 
	closed_at DOUBLE, 
	CONSTRAINT pk_questions PRIMARY KEY (id)
);
INSERT INTO "questions" VALUES('q229f47d750948bc','r6637a6a568d6f27ef7e','ok','ok','{"kind":"approval","message":{"en":"\u4ed8\u6b3e\uff1f","zh":"\u4ed8\u6b3e\uff1f"},"choices":["approve","reject"],"value_type":"text","details":{"title":"\u4ed8\u6b3e\uff1f","details":[["\u7532",0.5084428892459587],["\u4e59",0.17301149669950067]],"risk":"medium"},"code":null,"approvers":[],"groups":[],"timeout_s":null}',1,NULL,1.79822728151077771189e+09,NULL,NULL);
CREATE TABLE records (
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	body JSON NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	CONSTRAINT pk_records PRIMARY KEY (kind, name)
);
CREATE TABLE runs (
	id TEXT NOT NULL, 
	workflow TEXT NOT NULL, 
	version INTEGER, 
	"trigger" TEXT NOT NULL, 
	started_by TEXT NOT NULL, 
	terms JSON NOT NULL, 
	request_key TEXT, 
	status TEXT NOT NULL, 
	report JSON NOT NULL, 
	leg INTEGER NOT NULL, 
	round INTEGER NOT NULL, 
	signal INTEGER NOT NULL, 
	owner TEXT, 
	worker TEXT, 
	wake_at DOUBLE, 
	busy_s DOUBLE NOT NULL, 
	started_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	CONSTRAINT pk_runs PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES('r6637a6a3ef190b6e624','keyed',1,'manual','owner','{"document":"867c10efd06bd232982a96542ed3419f74bf4015cdd58c583cec0612cfeec234","subflows":{},"inputs":{},"zone":"Etc/UTC","consent":false,"rehearsal":false,"approvals":"ask","due_at":null,"request_digest":null}',NULL,'success','{"steps":{"draw":"done","end":"done"},"summary":{"total":0,"success_count":0,"failed_count":0},"items":[],"warnings":[],"files":[],"shown":[],"withheld":[],"usage":{"input_tokens":0,"output_tokens":0,"cost":0},"output":0.09342232696844066,"completed":true,"outputs_present":true,"accepted":null,"checks":[],"errors":[]}',1,0,0,NULL,NULL,NULL,1.73060441000416176393e-01,1.79822727993843936925e+09,1.79822728146521496777e+09);
INSERT INTO "runs" VALUES('r6637a6a568d6f27ef7e','付款',1,'manual','owner','{"document":"47171e863313ffb9feeb6f1e4b3578cd3e97e5ce21faebcfe38b8bac1bd10a44","subflows":{"amount":"ed046fa95bac4227b383c016a471bf799bc4c46d3cac23a066af5280735aa8a8"},"inputs":{},"zone":"Asia/Shanghai","consent":false,"rehearsal":false,"approvals":"ask","due_at":null,"request_digest":null}',NULL,'waiting_human','{"steps":{"due":"done","each":"done","one":"done","pair":"done","ok":"waiting","end":"idle"},"summary":{"total":2,"success_count":2,"failed_count":0},"items":[],"warnings":[],"files":[],"shown":[],"withheld":[],"usage":{"input_tokens":0,"output_tokens":0,"cost":0}}',1,0,0,NULL,NULL,NULL,1.96255909995670663192e-02,1.79822728148117351532e+09,NULL);
CREATE TABLE schedules (
	workflow TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	subflows JSON NOT NULL, 
	inputs JSON NOT NULL, 
	consent BOOLEAN NOT NULL, 
	set_by TEXT NOT NULL, 
	watches BOOLEAN NOT NULL, 
	next_at DOUBLE, 
	notice JSON, 
	CONSTRAINT pk_schedules PRIMARY KEY (workflow)
);
INSERT INTO "schedules" VALUES('付款',1,'47171e863313ffb9feeb6f1e4b3578cd3e97e5ce21faebcfe38b8bac1bd10a44','{"amount":"ed046fa95bac4227b383c016a471bf799bc4c46d3cac23a066af5280735aa8a8"}','{}',0,'owner',0,1798246800.0,NULL);
CREATE TABLE secrets (
	name TEXT NOT NULL, 
	sealed TEXT NOT NULL, 
	CONSTRAINT pk_secrets PRIMARY KEY (name)
);
INSERT INTO "secrets" VALUES('KEY','gAAAAABrLsVPJwpgHYu6_yvVyiVesUjo1LF5iW_Um3pfKLE71PZe9SwXuvuH2wuYO_1v0mNBjziTr5amvH7UdDqaD2_pe41upg==');
CREATE TABLE seen_files (
	workflow TEXT NOT NULL, 
	path TEXT NOT NULL, 
	stamp TEXT NOT NULL, 
	CONSTRAINT pk_seen_files PRIMARY KEY (workflow, path)
);
CREATE TABLE sent_parts (
	message TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	CONSTRAINT pk_sent_parts PRIMARY KEY (message, number)
);
CREATE TABLE sign_ins (
	token_hash TEXT NOT NULL, 
	user_name TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_sign_ins PRIMARY KEY (token_hash)
);
CREATE TABLE steps (
	run_id TEXT NOT NULL, 
	path TEXT NOT NULL, 
	seq INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	entry TEXT NOT NULL, 
	CONSTRAINT pk_steps PRIMARY KEY (run_id, path)
);
INSERT INTO "steps" VALUES('r6637a6a3ef190b6e624','draw',1,'step','{"path": "draw", "node": "draw", "type": "function", "status": "done", "settled": true, "attempts": 1, "inputs": {"code": "return Math.random()"}, "output": 0.09342232696844066, "started_at": 1798227281.2937083, "ended_at": 1798227281.4566965, "seq": 1}');
INSERT INTO "steps" VALUES('r6637a6a3ef190b6e624','end',2,'step','{"path": "end", "node": "end", "type": "output", "status": "done", "settled": true, "attempts": 1, "inputs": {"value": 0.09342232696844066}, "output": 0.09342232696844066, "started_at": 1798227281.4645689, "ended_at": 1798227281.4651043, "seq": 2}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','due',1,'step','{"path": "due", "node": "due", "type": "trigger_schedule", "status": "done", "settled": true, "attempts": 1, "inputs": {"cron": "0 9 * * *", "timezone": "Asia/Shanghai"}, "output": "2026-12-26T03:34:41+08:00", "started_at": 1798227281.5011084, "ended_at": 1798227281.501406, "seq": 1}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each',2,'step','{"path": "each", "node": "each", "type": "foreach", "status": "done", "settled": true, "attempts": 1, "inputs": {"items": ["\u7532", "\u4e59"]}, "output": [["\u7532", 0.5084428892459587], ["\u4e59", 0.17301149669950067]], "batch": {"total": 2, "done": 2, "failed": []}, "started_at": 1798227281.5014472, "ended_at": 1798227281.506162, "seq": 2}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each[0]',3,'item','{"path": "each[0]", "node": "each", "type": "foreach", "kind": "item", "status": "done", "settled": true, "output": ["\u7532", 0.5084428892459587], "notes": {"item": "5ea5a721a81b61bc"}, "seq": 3}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each[0]/one',4,'step','{"path": "each[0]/one", "node": "one", "type": "subflow", "status": "done", "settled": true, "attempts": 1, "inputs": {"workflow": "amount"}, "output": 0.5084428892459587, "started_at": 1798227281.501901, "ended_at": 1798227281.504068, "seq": 4}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each[0]/one/draw',5,'inner','{"path": "each[0]/one/draw", "node": "draw", "type": "function", "kind": "inner", "status": "done", "settled": true, "attempts": 1, "inputs": {"code": "return Math.random()"}, "output": 0.5084428892459587, "started_at": 1798227281.5025213, "ended_at": 1798227281.5037885, "seq": 5}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each[0]/one/end',6,'inner','{"path": "each[0]/one/end", "node": "end", "type": "output", "kind": "inner", "status": "done", "settled": true, "attempts": 1, "inputs": {"value": 0.5084428892459587}, "output": 0.5084428892459587, "started_at": 1798227281.5038323, "ended_at": 1798227281.5040276, "seq": 6}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each[0]/pair',7,'step','{"path": "each[0]/pair", "node": "pair", "type": "output", "status": "done", "settled": true, "attempts": 1, "inputs": {"value": ["\u7532", 0.5084428892459587]}, "output": ["\u7532", 0.5084428892459587], "started_at": 1798227281.5040948, "ended_at": 1798227281.5043373, "seq": 7}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each[1]',8,'item','{"path": "each[1]", "node": "each", "type": "foreach", "kind": "item", "status": "done", "settled": true, "output": ["\u4e59", 0.17301149669950067], "notes": {"item": "f7ebee59d769d39f"}, "seq": 8}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each[1]/one',9,'step','{"path": "each[1]/one", "node": "one", "type": "subflow", "status": "done", "settled": true, "attempts": 1, "inputs": {"workflow": "amount"}, "output": 0.17301149669950067, "started_at": 1798227281.504406, "ended_at": 1798227281.505975, "seq": 9}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each[1]/one/draw',10,'inner','{"path": "each[1]/one/draw", "node": "draw", "type": "function", "kind": "inner", "status": "done", "settled": true, "attempts": 1, "inputs": {"code": "return Math.random()"}, "output": 0.17301149669950067, "started_at": 1798227281.50495, "ended_at": 1798227281.5057752, "seq": 10}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each[1]/one/end',11,'inner','{"path": "each[1]/one/end", "node": "end", "type": "output", "kind": "inner", "status": "done", "settled": true, "attempts": 1, "inputs": {"value": 0.17301149669950067}, "output": 0.17301149669950067, "started_at": 1798227281.5058222, "ended_at": 1798227281.5059402, "seq": 11}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','each[1]/pair',12,'step','{"path": "each[1]/pair", "node": "pair", "type": "output", "status": "done", "settled": true, "attempts": 1, "inputs": {"value": ["\u4e59", 0.17301149669950067]}, "output": ["\u4e59", 0.17301149669950067], "started_at": 1798227281.5059958, "ended_at": 1798227281.5061154, "seq": 12}');
INSERT INTO "steps" VALUES('r6637a6a568d6f27ef7e','ok',14,'step','{"path": "ok", "node": "ok", "type": "approval", "status": "waiting", "attempts": 1, "inputs": {"title": "\u4ed8\u6b3e\uff1f", "details": [["\u7532", 0.5084428892459587], ["\u4e59", 0.17301149669950067]]}, "started_at": 1798227281.5061834, "seq": 14}');
CREATE TABLE tallies (
	subject TEXT NOT NULL, 
	count INTEGER NOT NULL, 
	ends_at DOUBLE NOT NULL, 
	CONSTRAINT pk_tallies PRIMARY KEY (subject)
);
CREATE TABLE users (
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	groups JSON NOT NULL, 
	is_disabled BOOLEAN NOT NULL, 
	password_hash TEXT NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (name)
);
CREATE TABLE versions (
	workflow TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	author TEXT NOT NULL, 
	note TEXT, 
	saved_at DOUBLE NOT NULL, 
	CONSTRAINT pk_versions PRIMARY KEY (workflow, number)
);
INSERT INTO "versions" VALUES('keyed',1,'867c10efd06bd232982a96542ed3419f74bf4015cdd58c583cec0612cfeec234','owner',NULL,1.79822727979904961582e+09);
INSERT INTO "versions" VALUES('amount',1,'ed046fa95bac4227b383c016a471bf799bc4c46d3cac23a066af5280735aa8a8','owner',NULL,1.79822727981007766725e+09);
INSERT INTO "versions" VALUES('付款',1,'47171e863313ffb9feeb6f1e4b3578cd3e97e5ce21faebcfe38b8bac1bd10a44','owner',NULL,1.79822727983958458898e+09);
CREATE TABLE workflows (
	name TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	CONSTRAINT pk_workflows PRIMARY KEY (name)
);
INSERT INTO "workflows" VALUES('keyed',1);
INSERT INTO "workflows" VALUES('amount',1);
INSERT INTO "workflows" VALUES('付款',1);
CREATE UNIQUE INDEX ix_runs_request_key ON runs (request_key) WHERE request_key IS NOT NULL;
CREATE INDEX ix_runs_status_id ON runs (status, id);
CREATE INDEX ix_runs_wake_at ON runs (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX ix_runs_owner ON runs (owner) WHERE owner IS NOT NULL;
CREATE INDEX ix_runs_workflow_id ON runs (workflow, id);
CREATE INDEX ix_steps_run_id_seq ON steps (run_id, seq);
CREATE INDEX ix_questions_is_open_asked_at ON questions (is_open, asked_at);
CREATE INDEX ix_questions_run_id ON questions (run_id);
CREATE INDEX ix_leases_run_id ON leases (run_id);
CREATE INDEX ix_schedules_next_at ON schedules (next_at);
CREATE INDEX ix_conversations_owner ON conversations (owner);
CREATE INDEX ix_evaluations_status ON evaluations (status);
CREATE INDEX ix_evaluations_workflow_id ON evaluations (workflow, id);
CREATE UNIQUE INDEX ix_knowledge_documents_knowledge_name ON knowledge_documents (knowledge, name);
CREATE INDEX ix_notices_due_at ON notices (due_at);
CREATE INDEX ix_api_keys_workflow ON api_keys (workflow);
CREATE INDEX ix_calls_caller_called_at ON calls (caller, called_at);
CREATE INDEX ix_calls_is_watched ON calls (is_watched);
CREATE INDEX ix_calls_thread ON calls (thread);
CREATE INDEX ix_deliveries_next_at ON deliveries (next_at);
CREATE INDEX ix_deliveries_workflow_id ON deliveries (workflow, id);
CREATE INDEX ix_sign_ins_user_name ON sign_ins (user_name);
CREATE INDEX ix_audit_actor_id ON audit (actor, id);
COMMIT;
