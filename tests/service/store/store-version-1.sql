BEGIN TRANSACTION;
CREATE TABLE bam_alerts (
	id INTEGER NOT NULL, 
	time INTEGER, 
	type TEXT, 
	body TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE bam_failures (
	id INTEGER NOT NULL, 
	time INTEGER, 
	input INTEGER, 
	resubmitted INTEGER, 
	source TEXT, 
	reason TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "bam_failures" VALUES(1,1821603600000000,4,NULL,'event:4','it is more than the horizon of 366 d ahead of the clock');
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
INSERT INTO "bam_history" VALUES(1,1,1767603660000000,1,'Open','{"values":{"key":"a","age":"PT1M"},"created":true}');
INSERT INTO "bam_history" VALUES(1,2,1767603660000000,2,'Step','{"values":{"steps":1,"last":2}}');
CREATE TABLE bam_identities (
	identity TEXT NOT NULL, 
	PRIMARY KEY (identity)
)
 WITHOUT ROWID

;
INSERT INTO "bam_identities" VALUES('["","1"]');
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
INSERT INTO "bam_inputs" VALUES(1,1767603600000000,NULL,NULL,'Open',NULL,'{"type":"Open","time":1767603600000000,"data":{"id":"a","n":1},"extra":{"predefinedData":{"globalInstanceId":"1"},"propertyData":null}}');
INSERT INTO "bam_inputs" VALUES(2,1767603600000000,NULL,NULL,'Step',NULL,'{"type":"Step","time":1767603600000000,"data":{"id":"a","n":2},"extra":{"predefinedData":{},"propertyData":null}}');
INSERT INTO "bam_inputs" VALUES(3,1767603660000000,NULL,NULL,'Close',NULL,'{"type":"Close","time":1767603660000000,"data":{"id":"a"},"extra":{"predefinedData":{},"propertyData":null}}');
INSERT INTO "bam_inputs" VALUES(4,1821603600000000,NULL,NULL,'Other',NULL,'{"type":"Other","time":1821603600000000,"data":{"id":"a"},"extra":{"predefinedData":{},"propertyData":null}}');
INSERT INTO "bam_inputs" VALUES(5,1767603720000000,NULL,NULL,'Step',NULL,'{"type":"Step","time":1767603720000000,"data":{"id":"a","n":3},"extra":{"predefinedData":{},"propertyData":null}}');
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
INSERT INTO "bam_instances" VALUES(1,NULL,1767603660000000,NULL,1,2,'Thing','[''a'']','[["a"],{"key":"a","steps":1,"last":2,"age":["P0D","2026-01-05T09:00:00Z"],"late/c3beff90":["2026-01-05T09:10:00Z","ahead","2026-01-05T09:10:00Z"]}]');
CREATE TABLE bam_notes (
	name TEXT NOT NULL, 
	value TEXT, 
	PRIMARY KEY (name)
)
 WITHOUT ROWID

;
INSERT INTO "bam_notes" VALUES('counts','{"inputs":5,"commits":3,"steps":2,"alerts":0,"failures":1,"retired":0}');
INSERT INTO "bam_notes" VALUES('engine','{"clock":{"$dateTime":"2026-01-05T09:02:00+00:00"},"started":{"$dateTime":"2026-01-05T09:00:00+00:00"},"admitted":1,"tally":[1,0,0,0,0,0,0,0,2,0,0,0,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"kpi_contexts":"{}"}');
INSERT INTO "bam_notes" VALUES('model','{"shape":{"Thing":{"parent":"","keys":["key"],"members":{"key":"a string","steps":"an integer","last":"an integer","age":"a stopwatch","late":"a trigger"}}},"digest":"60a9f00a2a3809aa025c41b8b78da5e481f2238184ac59756a96609fd3230d2c","wall":false}');
INSERT INTO "bam_notes" VALUES('published','{"event_open":5,"event_step":5,"event_close":5,"event_add":5,"event_alert":5,"context_thing":3,"summary_steps":5}');
INSERT INTO "bam_notes" VALUES('table context_thing','[[["instance_id","integer"],["parent_id","integer"],["instance_state","string"],["created_at","dateTime"],["ended_at","dateTime"],["read_at","dateTime"],["key","string"],["steps","integer"],["last","integer"],["age","duration"]],null]');
INSERT INTO "bam_notes" VALUES('table event_add','[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO "bam_notes" VALUES('table event_alert','[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO "bam_notes" VALUES('table event_close','[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO "bam_notes" VALUES('table event_open','[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO "bam_notes" VALUES('table event_step','[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO "bam_notes" VALUES('table summary_steps','[[["cell","string"],["grain","string"],["start","dateTime"],["events","integer"],["sum_n","decimal"]],["Step","","UTC"]]');
INSERT INTO "bam_notes" VALUES('version','1');
CREATE TABLE bam_released (
	time INTEGER, 
	sequence TEXT NOT NULL, 
	detail TEXT, 
	PRIMARY KEY (sequence)
)
 WITHOUT ROWID

;
INSERT INTO "bam_released" VALUES(1767603660000000,'de1122b4c1a0f80c1a87e6eb7887ea76e169ff03990c5413d88df58a65688f4c','["[\"Thing\",\"a\"]",0,2]');
CREATE TABLE bam_waiting (
	arrival INTEGER NOT NULL, 
	due INTEGER, 
	phase INTEGER, 
	event TEXT, 
	detail TEXT, 
	PRIMARY KEY (arrival)
);
INSERT INTO "bam_waiting" VALUES(3,1767603780000000,3,'{"type":"Step","time":1767603720000000,"data":{"id":"a","n":3},"extra":{"predefinedData":{},"propertyData":null}}','{"file":"event","line":5,"group":"[\"Thing\",\"a\"]","rank":[0,3]}');
CREATE TABLE context_thing (
	instance_id INTEGER NOT NULL, 
	parent_id INTEGER, 
	instance_state TEXT, 
	created_at DATETIME, 
	ended_at DATETIME, 
	read_at DATETIME, 
	"key" TEXT, 
	steps INTEGER, 
	last INTEGER, 
	age DOUBLE, 
	PRIMARY KEY (instance_id)
);
INSERT INTO "context_thing" VALUES(1,NULL,'active','2026-01-05 09:01:00',NULL,'2026-01-05 09:02:00','a',1,2,120.0);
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
INSERT INTO "event_close" VALUES(3,'2026-01-05 09:01:00','a',NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "event_open" VALUES(1,'2026-01-05 09:00:00','a',NULL,1,NULL,NULL,NULL);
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
INSERT INTO "event_step" VALUES(2,'2026-01-05 09:00:00','a',NULL,2,NULL,NULL,NULL);
INSERT INTO "event_step" VALUES(5,'2026-01-05 09:02:00','a',NULL,3,NULL,NULL,NULL);
CREATE TABLE summary_steps (
	cell TEXT NOT NULL, 
	grain TEXT, 
	start DATETIME, 
	events INTEGER, 
	sum_n TEXT, 
	PRIMARY KEY (cell)
);
INSERT INTO "summary_steps" VALUES('second 2026-01-05T09:00:00 4f53cda18c2baa0c0354bb5f','second','2026-01-05 09:00:00',1,'2');
INSERT INTO "summary_steps" VALUES('second 2026-01-05T09:02:00 4f53cda18c2baa0c0354bb5f','second','2026-01-05 09:02:00',1,'3');
INSERT INTO "summary_steps" VALUES('minute 2026-01-05T09:00:00 4f53cda18c2baa0c0354bb5f','minute','2026-01-05 09:00:00',1,'2');
INSERT INTO "summary_steps" VALUES('minute 2026-01-05T09:02:00 4f53cda18c2baa0c0354bb5f','minute','2026-01-05 09:02:00',1,'3');
INSERT INTO "summary_steps" VALUES('hour 2026-01-05T09:00:00 4f53cda18c2baa0c0354bb5f','hour','2026-01-05 09:00:00',2,'5');
INSERT INTO "summary_steps" VALUES('day 2026-01-05T00:00:00 4f53cda18c2baa0c0354bb5f','day','2026-01-05 00:00:00',2,'5');
INSERT INTO "summary_steps" VALUES('month 2026-01-01T00:00:00 4f53cda18c2baa0c0354bb5f','month','2026-01-01 00:00:00',2,'5');
CREATE INDEX bam_instances_loaded ON bam_instances (is_loaded);
CREATE INDEX bam_instances_by_key ON bam_instances (context, "key");
CREATE INDEX bam_instances_changed ON bam_instances (changed);
CREATE INDEX bam_instances_by_parent ON bam_instances (parent);
CREATE INDEX bam_released_by_time ON bam_released (time);
COMMIT;
