BEGIN TRANSACTION;
CREATE TABLE bam_alerts (
	id INTEGER NOT NULL, 
	time INTEGER, 
	type TEXT, 
	body TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "bam_alerts" VALUES(1,1767603600000000,'Alert','{"type":"Alert","time":1767603600000000,"data":{"id":"a","n":1,"text":null}}');
INSERT INTO "bam_alerts" VALUES(2,1767604200000000,'Alert','{"type":"Alert","time":1767604200000000,"data":{"id":"a","n":2,"text":null}}');
CREATE TABLE bam_failures (
	id INTEGER NOT NULL, 
	time INTEGER, 
	input INTEGER, 
	resubmitted INTEGER, 
	source TEXT, 
	reason TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE bam_history (
	instance INTEGER NOT NULL, 
	step INTEGER NOT NULL, 
	time INTEGER, 
	input INTEGER, 
	cause TEXT, 
	changes TEXT, 
	PRIMARY KEY (instance, step)
)
 WITHOUT ROWID

;
INSERT INTO "bam_history" VALUES(1,1,1767603600000000,1,'Step','{"values":{"key":"a","n":1,"total":1},"created":true,"emitted":["Alert"]}');
INSERT INTO "bam_history" VALUES(1,2,1767604200000000,2,'Step','{"values":{"n":2,"total":3},"emitted":["Alert"]}');
CREATE TABLE bam_identities (
	identity TEXT NOT NULL, 
	PRIMARY KEY (identity)
)
 WITHOUT ROWID

;
CREATE TABLE bam_inputs (
	id INTEGER NOT NULL, 
	time INTEGER, 
	clock INTEGER, 
	replaced_by INTEGER, 
	type TEXT, 
	origin TEXT, 
	body TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "bam_inputs" VALUES(1,1767603600000000,NULL,NULL,'Step',NULL,'{"type":"Step","time":1767603600000000,"data":{"id":"a","n":1},"extra":{"predefinedData":{},"propertyData":null}}');
INSERT INTO "bam_inputs" VALUES(2,1767604200000000,NULL,NULL,'Step',NULL,'{"type":"Step","time":1767604200000000,"data":{"id":"a","n":2},"extra":{"predefinedData":{},"propertyData":null}}');
CREATE TABLE bam_instances (
	number INTEGER NOT NULL, 
	parent INTEGER, 
	created INTEGER, 
	ended INTEGER, 
	is_loaded INTEGER, 
	changed INTEGER, 
	context TEXT, 
	"key" TEXT, 
	state TEXT, 
	PRIMARY KEY (number)
);
INSERT INTO "bam_instances" VALUES(1,NULL,1767603600000000,NULL,1,2,'Thing','[''a'']','[["a"],{"key":"a","n":2,"text":null,"total":3}]');
CREATE TABLE bam_notes (
	name TEXT NOT NULL, 
	value TEXT, 
	PRIMARY KEY (name)
)
 WITHOUT ROWID

;
INSERT INTO "bam_notes" VALUES('counts','{"inputs":2,"commits":3,"steps":2,"alerts":2,"failures":0,"retired":0}');
INSERT INTO "bam_notes" VALUES('engine','{"clock":{"$dateTime":"2026-01-05T09:10:00+00:00"},"started":{"$dateTime":"2026-01-05T09:00:00+00:00"},"admitted":1,"tally":[0,0,0,0,0,0,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"kpi_contexts":"{}"}');
INSERT INTO "bam_notes" VALUES('inbound_bindings','{}');
INSERT INTO "bam_notes" VALUES('model','{"shape":{"Thing":{"parent":"","keys":["key"],"members":{"key":"a string","n":"an integer","text":"a string","stepped":"a trigger","total":"an integer"}}},"digest":"b111f32eddcc054af96fbde66cb58058dfe24bffdb46d81f68b298bcdbf85349","wall":false}');
INSERT INTO "bam_notes" VALUES('outbound_bindings','{"hook":{"subscription":"bamstudio-5a2a0ef8e4344bf7b9050885cc996710","counts":{},"place":"3b7c7d57f5a3eeacf8a89d29056e53a9b82b4cfea40ce32f69dd4277f636fd85"}}');
INSERT INTO "bam_notes" VALUES('outbox','2');
INSERT INTO "bam_notes" VALUES('published','{"event_open":2,"event_step":2,"event_close":2,"event_add":2,"event_alert":2,"context_thing":3}');
INSERT INTO "bam_notes" VALUES('table context_thing','[[["instance_id","integer"],["parent_id","integer"],["instance_state","string"],["created_at","dateTime"],["ended_at","dateTime"],["read_at","dateTime"],["key","string"],["n","integer"],["text","string"],["total","integer"]],null]');
INSERT INTO "bam_notes" VALUES('table event_add','[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO "bam_notes" VALUES('table event_alert','[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO "bam_notes" VALUES('table event_close','[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO "bam_notes" VALUES('table event_open','[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO "bam_notes" VALUES('table event_step','[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO "bam_notes" VALUES('version','2');
CREATE TABLE bam_outbox (
	id INTEGER NOT NULL, 
	binding TEXT, 
	identity TEXT, 
	body TEXT, 
	refusal TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "bam_outbox" VALUES(1,'hook','mb20340779bca449996a049d1a8561195','{"type":"Alert","time":1767603600000000,"data":{"id":"a","n":1,"text":null}}',NULL);
INSERT INTO "bam_outbox" VALUES(2,'hook','md7734e0dc3974cbf956c67c691b5469d','{"type":"Alert","time":1767604200000000,"data":{"id":"a","n":2,"text":null}}',NULL);
CREATE TABLE bam_recent (
	instance INTEGER NOT NULL, 
	step INTEGER NOT NULL, 
	time INTEGER, 
	expires INTEGER, 
	name TEXT NOT NULL, 
	value TEXT, 
	PRIMARY KEY (instance, step, name)
)
 WITHOUT ROWID

;
INSERT INTO "bam_recent" VALUES(1,1,1767603600000000,1767607200000000,'Thing/step/n: integer','1');
INSERT INTO "bam_recent" VALUES(1,2,1767604200000000,1767607800000000,'Thing/step/n: integer','2');
CREATE TABLE bam_released (
	time INTEGER, 
	sequence TEXT NOT NULL, 
	detail TEXT, 
	PRIMARY KEY (sequence)
)
 WITHOUT ROWID

;
CREATE TABLE bam_waiting (
	arrival INTEGER NOT NULL, 
	due INTEGER, 
	phase INTEGER, 
	event TEXT, 
	detail TEXT, 
	PRIMARY KEY (arrival)
);
CREATE TABLE context_thing (
	instance_id INTEGER NOT NULL, 
	parent_id INTEGER, 
	instance_state TEXT, 
	created_at DATETIME, 
	ended_at DATETIME, 
	read_at DATETIME, 
	"key" TEXT, 
	n INTEGER, 
	text TEXT, 
	total INTEGER, 
	PRIMARY KEY (instance_id)
);
INSERT INTO "context_thing" VALUES(1,NULL,'active','2026-01-05 09:00:00',NULL,'2026-01-05 09:10:00','a',2,NULL,3);
CREATE TABLE event_add (
	event_id INTEGER NOT NULL, 
	event_time DATETIME, 
	id TEXT, 
	part TEXT, 
	n INTEGER, 
	x TEXT, 
	text TEXT, 
	at DATETIME, 
	PRIMARY KEY (event_id)
);
CREATE TABLE event_alert (
	event_id INTEGER NOT NULL, 
	event_time DATETIME, 
	id TEXT, 
	part TEXT, 
	n INTEGER, 
	x TEXT, 
	text TEXT, 
	at DATETIME, 
	PRIMARY KEY (event_id)
);
CREATE TABLE event_close (
	event_id INTEGER NOT NULL, 
	event_time DATETIME, 
	id TEXT, 
	part TEXT, 
	n INTEGER, 
	x TEXT, 
	text TEXT, 
	at DATETIME, 
	PRIMARY KEY (event_id)
);
CREATE TABLE event_open (
	event_id INTEGER NOT NULL, 
	event_time DATETIME, 
	id TEXT, 
	part TEXT, 
	n INTEGER, 
	x TEXT, 
	text TEXT, 
	at DATETIME, 
	PRIMARY KEY (event_id)
);
CREATE TABLE event_step (
	event_id INTEGER NOT NULL, 
	event_time DATETIME, 
	id TEXT, 
	part TEXT, 
	n INTEGER, 
	x TEXT, 
	text TEXT, 
	at DATETIME, 
	PRIMARY KEY (event_id)
);
INSERT INTO "event_step" VALUES(1,'2026-01-05 09:00:00','a',NULL,1,NULL,NULL,NULL);
INSERT INTO "event_step" VALUES(2,'2026-01-05 09:10:00','a',NULL,2,NULL,NULL,NULL);
CREATE INDEX bam_instances_by_key ON bam_instances (context, "key");
CREATE INDEX bam_instances_loaded ON bam_instances (is_loaded);
CREATE INDEX bam_instances_by_parent ON bam_instances (parent);
CREATE INDEX bam_instances_changed ON bam_instances (changed);
CREATE INDEX bam_released_by_time ON bam_released (time);
CREATE INDEX bam_recent_by_expiry ON bam_recent (expires);
CREATE INDEX bam_outbox_by_binding ON bam_outbox (binding, id);
COMMIT;
