BEGIN TRANSACTION;
CREATE TABLE adjudications (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	task_id BIGINT NOT NULL, 
	author TEXT NOT NULL, 
	settles JSON NOT NULL, 
	marks JSON NOT NULL, 
	changed INTEGER NOT NULL, 
	made_at DATETIME NOT NULL, 
	CONSTRAINT pk_adjudications PRIMARY KEY (id), 
	CONSTRAINT fk_adjudications_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
INSERT INTO "adjudications" VALUES(1,1,6,'lead','[7, 8]','{"spans": [{"start": 0, "end": 4, "label": "Disease", "id": "mtext0Disease", "concepts": ["211"]}]}',9,'2026-12-27 06:25:48.416025');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE annotations (
	project_id INTEGER NOT NULL, 
	annotation_id BIGINT NOT NULL, 
	task_id BIGINT, 
	revision_id INTEGER, 
	kind TEXT, 
	changed INTEGER NOT NULL, 
	changed_at DATETIME, 
	created_at DATETIME NOT NULL, 
	deleted_at DATETIME, 
	CONSTRAINT pk_annotations PRIMARY KEY (project_id, annotation_id), 
	CONSTRAINT fk_annotations_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE, 
	CONSTRAINT fk_annotations_revision_id FOREIGN KEY(revision_id) REFERENCES revisions (id) ON DELETE CASCADE
);
INSERT INTO "annotations" VALUES(1,1,1,1,'reviewed',1,'2026-12-27 06:25:47.085488','2026-12-27 06:25:47.105139',NULL);
INSERT INTO "annotations" VALUES(1,2,2,2,'reviewed',2,'2026-12-27 06:25:47.332387','2026-12-27 06:25:47.333835',NULL);
INSERT INTO "annotations" VALUES(1,3,3,3,'reviewed',3,'2026-12-27 06:25:47.516178','2026-12-27 06:25:47.517597',NULL);
INSERT INTO "annotations" VALUES(1,4,4,4,'reviewed',4,'2026-12-27 06:25:47.674867','2026-12-27 06:25:47.688065',NULL);
INSERT INTO "annotations" VALUES(1,5,5,6,'reviewed',6,'2026-12-27 06:25:47.993716','2026-12-27 06:25:47.823506',NULL);
INSERT INTO "annotations" VALUES(1,7,6,7,'reviewed',7,'2026-12-27 06:25:48.168642','2026-12-27 06:25:48.169582',NULL);
INSERT INTO "annotations" VALUES(1,8,6,8,'reviewed',8,'2026-12-27 06:25:48.270473','2026-12-27 06:25:48.271286',NULL);
INSERT INTO "annotations" VALUES(1,70,8,10,'reviewed',11,'2026-12-27 06:25:48.651092','2026-12-27 06:25:48.567127','2026-12-27 06:25:48.651092');
INSERT INTO "annotations" VALUES(1,90,10,12,'reviewed',14,'2026-12-27 06:25:49.128361','2026-12-27 06:25:48.958531',NULL);
INSERT INTO "annotations" VALUES(1,13,11,13,'reviewed',15,'2026-12-27 06:25:49.262799','2026-12-27 06:25:49.276185',NULL);
CREATE TABLE corpora (
	name TEXT NOT NULL, 
	language TEXT NOT NULL, 
	labels JSON NOT NULL, 
	public BOOLEAN NOT NULL, 
	credit TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	counts JSON NOT NULL, 
	edition TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_corpora PRIMARY KEY (name)
);
CREATE TABLE corpus_documents (
	edition TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	split TEXT NOT NULL, 
	text_hash TEXT NOT NULL, 
	body JSON NOT NULL, 
	CONSTRAINT pk_corpus_documents PRIMARY KEY (edition, position)
);
CREATE TABLE decisions (
	id INTEGER NOT NULL, 
	project_id INTEGER, 
	action TEXT NOT NULL, 
	version TEXT NOT NULL, 
	previous TEXT, 
	reason TEXT NOT NULL, 
	figures JSON NOT NULL, 
	made_at DATETIME NOT NULL, 
	CONSTRAINT pk_decisions PRIMARY KEY (id), 
	CONSTRAINT fk_decisions_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
INSERT INTO "decisions" VALUES(1,1,'pinned','starter',NULL,'The project''s first model.','{}','2026-12-27 06:25:46.832755');
CREATE TABLE dictionaries (
	name TEXT NOT NULL, 
	label TEXT NOT NULL, 
	language TEXT NOT NULL, 
	public BOOLEAN NOT NULL, 
	credit TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	concepts JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_dictionaries PRIMARY KEY (name)
);
CREATE TABLE documents (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	task_id BIGINT NOT NULL, 
	digest TEXT NOT NULL, 
	text_hash TEXT NOT NULL, 
	body JSON NOT NULL, 
	CONSTRAINT pk_documents PRIMARY KEY (id), 
	CONSTRAINT fk_documents_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE, 
	CONSTRAINT uq_documents_project_id_task_id_digest UNIQUE (project_id, task_id, digest)
);
INSERT INTO "documents" VALUES(1,1,1,'c434778c45ca503fbf3e','1956e56fe193ef69e5ff','{"text": "Zetafog, and zetafog again.", "spans": []}');
INSERT INTO "documents" VALUES(2,1,2,'3ee8e2ec870c703f0c0d','7e5184cc7469d994b056','{"text": "Some vrellosis here.", "spans": []}');
INSERT INTO "documents" VALUES(3,1,3,'08bdbd86da9a2364d554','75e5a198a100a161506d','{"text": "Mumps is noted.", "spans": []}');
INSERT INTO "documents" VALUES(4,1,4,'86e5468f36b24c5e1bff','0fa95b18d9eb4d4fea4c','{"text": "Nothing is marked.", "spans": []}');
INSERT INTO "documents" VALUES(5,1,5,'47e7a1d444b54bca0cef','8a5aa1c5594f80b58094','{"text": "She had gout.", "spans": []}');
INSERT INTO "documents" VALUES(6,1,5,'da31d918211d9bcea547','b83399aa3c65e5744ef5','{"text": "Edited: She had gout.", "spans": []}');
INSERT INTO "documents" VALUES(7,1,6,'69cd0eb6286394c5b1f2','8fcf7d8194b8cf13a872','{"text": "Pox and acne differ.", "spans": []}');
INSERT INTO "documents" VALUES(8,1,7,'eb984cd9672f45f40aad','2a62e0ebabeef24e60b5','{"text": "Taken back.", "spans": []}');
INSERT INTO "documents" VALUES(9,1,8,'edeb8e2c48df82d27834','eb4af95a168e56553c2f','{"text": "Flu after a restore.", "spans": []}');
INSERT INTO "documents" VALUES(10,1,9,'465938f40d0ff3132707','8f0d5f02217bf4d3dc79','{"text": "Scurvy before a restore.", "spans": []}');
INSERT INTO "documents" VALUES(11,1,10,'66f0ef7264d652a79aaf','ae1f2dcf26ee72f0a875','{"text": "Rickets after a restore.", "spans": []}');
INSERT INTO "documents" VALUES(12,1,11,'6ac4ede07abdd4396a39','256b30536745fc14a82f','{"text": "Croup was read well.", "spans": []}');
CREATE TABLE leases (
	name TEXT NOT NULL, 
	token TEXT NOT NULL, 
	host TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_leases PRIMARY KEY (name)
);
CREATE TABLE lessons (
	project_id INTEGER NOT NULL, 
	annotation_id BIGINT NOT NULL, 
	"key" TEXT NOT NULL, 
	label TEXT NOT NULL, 
	task_id BIGINT NOT NULL, 
	evidence JSON NOT NULL, 
	CONSTRAINT pk_lessons PRIMARY KEY (project_id, annotation_id, "key", label), 
	CONSTRAINT fk_lessons_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
INSERT INTO "lessons" VALUES(1,1,'zetafog','Disease',1,'{"support": 120, "added": 1, "concepts": {"MESH:D007565": 1}, "choices": [{"made_at": 1709283601.0, "annotation_id": 1, "concepts": ["MESH:D007565"]}]}');
INSERT INTO "lessons" VALUES(1,2,'vrellosis','Disease',2,'{"support": 120, "added": 1}');
INSERT INTO "lessons" VALUES(1,3,'mumps','Disease',3,'{"support": 120, "added": 1, "concepts": {"see later": 1}, "choices": [{"made_at": 1709283605.0, "annotation_id": 3, "concepts": ["see later"]}]}');
INSERT INTO "lessons" VALUES(1,5,'she','Disease',5,'{"support": 120, "added": 1}');
INSERT INTO "lessons" VALUES(1,7,'pox','Disease',6,'{"support": 120, "added": 1, "concepts": {"211": 1}, "choices": [{"made_at": 1709283613.0, "annotation_id": 7, "concepts": ["211"]}]}');
INSERT INTO "lessons" VALUES(1,8,'acne','Disease',6,'{"support": 120, "added": 1}');
INSERT INTO "lessons" VALUES(1,90,'rickets','Disease',10,'{"support": 120, "added": 1}');
INSERT INTO "lessons" VALUES(1,13,'croup','Disease',11,'{"support": 120, "added": 1}');
CREATE TABLE models (
	version TEXT NOT NULL, 
	project_id INTEGER, 
	parent TEXT, 
	language TEXT NOT NULL, 
	recipe TEXT NOT NULL, 
	labels JSON NOT NULL, 
	damage TEXT, 
	created_at DATETIME NOT NULL, 
	pruned_at DATETIME, 
	CONSTRAINT pk_models PRIMARY KEY (version), 
	CONSTRAINT fk_models_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
CREATE TABLE projects (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	studio_id BIGINT NOT NULL, 
	studio_created BIGINT NOT NULL, 
	title TEXT NOT NULL, 
	label_config TEXT NOT NULL, 
	config_at DATETIME, 
	labels JSON NOT NULL, 
	settings JSON NOT NULL, 
	hand_settings JSON NOT NULL, 
	connection JSON, 
	problems JSON NOT NULL, 
	reported_tasks INTEGER, 
	reported_annotations INTEGER, 
	clock INTEGER NOT NULL, 
	patched_through INTEGER NOT NULL, 
	trained_inputs TEXT NOT NULL, 
	training_requested_at DATETIME, 
	sync_due_at DATETIME NOT NULL, 
	synced_at DATETIME, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_projects_studio_id_studio_created UNIQUE (studio_id, studio_created)
);
INSERT INTO "projects" VALUES(1,1,1709283600,'Project 1','<View><Labels name="label" toName="text"><Label value="Disease"/></Labels><Text name="text" value="$text"/><TextArea name="concept" toName="text" perRegion="true"/><TextArea name="abnormality_note" toName="text" perRegion="true"/><Choices name="relevant" toName="text"><Choice value="yes"/></Choices></View>','2024-03-01 09:00:27.000000','[{"name": "Disease", "alias": null, "since": null}]','{}','{}',NULL,'{}',NULL,NULL,15,0,'',NULL,'2026-12-27 06:25:46.734916',NULL,'2026-12-27 06:25:46.709892');
CREATE TABLE revisions (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	annotation_id BIGINT NOT NULL, 
	task_id BIGINT NOT NULL, 
	document_id INTEGER, 
	kind TEXT NOT NULL, 
	author TEXT, 
	made_at DATETIME NOT NULL, 
	seconds DOUBLE, 
	ground_truth BOOLEAN NOT NULL, 
	marks JSON NOT NULL, 
	suggestion_id TEXT, 
	original JSON NOT NULL, 
	stored_at DATETIME NOT NULL, 
	CONSTRAINT pk_revisions PRIMARY KEY (id), 
	CONSTRAINT fk_revisions_document_id FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE, 
	CONSTRAINT fk_revisions_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
INSERT INTO "revisions" VALUES(1,1,1,1,1,'reviewed','1','2024-03-01 09:00:01.000000',5.0,0,'{"spans": [{"start": 0, "end": 7, "label": "Disease", "id": "mtext0Disease", "concepts": ["MESH:D007565"]}, {"start": 13, "end": 20, "label": "Disease", "id": "mtext13Disease"}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext0Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 7, "labels": ["Disease"], "start": 0, "text": "Zetafog"}}, {"from_name": "concept", "id": "mtext0Disease", "origin": "manual", "to_name": "text", "type": "textarea", "value": {"end": 7, "start": 0, "text": ["MESH:D007565 (jaundice)|MESH:D006932 (hyperbilirubinemia)"]}}, {"from_name": "label", "id": "mtext13Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 20, "labels": ["Disease"], "start": 13, "text": "zetafog"}}]','2026-12-27 06:25:47.033937');
INSERT INTO "revisions" VALUES(2,1,2,2,2,'reviewed','1','2024-03-01 09:00:03.000000',5.0,0,'{"spans": [{"start": 5, "end": 15, "label": "Disease", "id": "mtext5Disease"}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext5Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 15, "labels": ["Disease"], "start": 5, "text": "vrellosis "}}]','2026-12-27 06:25:47.323716');
INSERT INTO "revisions" VALUES(3,1,3,3,3,'reviewed','1','2024-03-01 09:00:05.000000',5.0,0,'{"spans": [{"start": 0, "end": 5, "label": "Disease", "id": "mtext0Disease", "concepts": ["see later"]}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext0Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 5, "labels": ["Disease"], "start": 0, "text": "Mumps"}}, {"from_name": "abnormality_note", "id": "mtext0Disease", "origin": "manual", "to_name": "text", "type": "textarea", "value": {"end": 5, "start": 0, "text": ["see later"]}}]','2026-12-27 06:25:47.501319');
INSERT INTO "revisions" VALUES(4,1,4,4,4,'reviewed','1','2024-03-01 09:00:07.000000',5.0,0,'{"spans": [], "labels": ["Disease"]}',NULL,'[{"from_name": "relevant", "id": "c", "to_name": "text", "type": "choices", "value": {"choices": ["yes"]}}]','2026-12-27 06:25:47.671945');
INSERT INTO "revisions" VALUES(5,1,5,5,5,'reviewed','1','2024-03-01 09:00:09.000000',5.0,0,'{"spans": [{"start": 8, "end": 12, "label": "Disease", "id": "mtext8Disease"}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext8Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 12, "labels": ["Disease"], "start": 8, "text": "gout"}}]','2026-12-27 06:25:47.807125');
INSERT INTO "revisions" VALUES(6,1,5,5,6,'reviewed','1','2024-03-01 09:00:11.000000',5.0,0,'{"spans": [{"start": 8, "end": 12, "label": "Disease", "id": "mtext8Disease"}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext8Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 12, "labels": ["Disease"], "start": 8, "text": "gout"}}]','2026-12-27 06:25:47.975260');
INSERT INTO "revisions" VALUES(7,1,7,6,7,'reviewed','1','2024-03-01 09:00:13.000000',5.0,0,'{"spans": [{"start": 0, "end": 4, "label": "Disease", "id": "mtext0Disease", "concepts": ["211"]}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext0Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 4, "labels": ["Disease"], "start": 0, "text": "Pox "}}, {"from_name": "concept", "id": "mtext0Disease", "origin": "manual", "to_name": "text", "type": "textarea", "value": {"end": 4, "start": 0, "text": ["p|SUB|R|211|H"]}}]','2026-12-27 06:25:48.150581');
INSERT INTO "revisions" VALUES(8,1,8,6,7,'reviewed','2','2024-03-01 09:00:15.000000',5.0,0,'{"spans": [{"start": 8, "end": 12, "label": "Disease", "id": "mtext8Disease"}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext8Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 12, "labels": ["Disease"], "start": 8, "text": "acne"}}]','2026-12-27 06:25:48.269023');
INSERT INTO "revisions" VALUES(9,1,70,7,8,'reviewed','1','2024-03-01 09:00:17.000000',5.0,0,'{"spans": [], "labels": ["Disease"]}',NULL,'[]','2026-12-27 06:25:48.551395');
INSERT INTO "revisions" VALUES(10,1,70,8,9,'reviewed','1','2024-03-01 09:00:20.000000',5.0,0,'{"spans": [{"start": 0, "end": 3, "label": "Disease", "id": "mtext0Disease"}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext0Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 3, "labels": ["Disease"], "start": 0, "text": "Flu"}}]','2026-12-27 06:25:48.782860');
INSERT INTO "revisions" VALUES(11,1,90,9,10,'reviewed','1','2024-03-01 09:00:22.000000',5.0,0,'{"spans": [{"start": 0, "end": 6, "label": "Disease", "id": "mtext0Disease"}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext0Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 6, "labels": ["Disease"], "start": 0, "text": "Scurvy"}}]','2026-12-27 06:25:48.942506');
INSERT INTO "revisions" VALUES(12,1,90,10,11,'reviewed','1','2024-03-01 09:00:24.000000',5.0,0,'{"spans": [{"start": 0, "end": 7, "label": "Disease", "id": "mtext0Disease"}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext0Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 7, "labels": ["Disease"], "start": 0, "text": "Rickets"}}]','2026-12-27 06:25:49.113419');
INSERT INTO "revisions" VALUES(13,1,13,11,12,'reviewed','1','2024-03-01 09:00:26.000000',5.0,0,'{"spans": [{"start": 0, "end": 5, "label": "Disease", "id": "mtext0Disease"}], "labels": ["Disease"]}',NULL,'[{"from_name": "label", "id": "mtext0Disease", "origin": "manual", "to_name": "text", "type": "labels", "value": {"end": 5, "labels": ["Disease"], "start": 0, "text": "Croup"}}]','2026-12-27 06:25:49.260229');
CREATE TABLE runs (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	clock INTEGER NOT NULL, 
	outcome TEXT, 
	version TEXT, 
	detail TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	CONSTRAINT pk_runs PRIMARY KEY (id), 
	CONSTRAINT fk_runs_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
CREATE TABLE sketches (
	project_id INTEGER NOT NULL, 
	band BIGINT NOT NULL, 
	task_id BIGINT NOT NULL, 
	CONSTRAINT pk_sketches PRIMARY KEY (project_id, band, task_id), 
	CONSTRAINT fk_sketches_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
CREATE TABLE suggestions (
	project_id INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	task_id BIGINT NOT NULL, 
	text_digest TEXT NOT NULL, 
	model_version TEXT NOT NULL, 
	spans JSON NOT NULL, 
	rank DOUBLE NOT NULL, 
	sent_at DATETIME NOT NULL, 
	CONSTRAINT pk_suggestions PRIMARY KEY (project_id, id), 
	CONSTRAINT fk_suggestions_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
CREATE TABLE tasks (
	project_id INTEGER NOT NULL, 
	task_id BIGINT NOT NULL, 
	document_id INTEGER, 
	source TEXT, 
	reading JSON, 
	suggestion_id TEXT, 
	rank DOUBLE, 
	created_at DATETIME NOT NULL, 
	deleted_at DATETIME, 
	CONSTRAINT pk_tasks PRIMARY KEY (project_id, task_id), 
	CONSTRAINT fk_tasks_document_id FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE, 
	CONSTRAINT fk_tasks_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
INSERT INTO "tasks" VALUES(1,1,1,'b45db5b4ed8eaf664f17',NULL,NULL,NULL,'2026-12-27 06:25:47.048676',NULL);
INSERT INTO "tasks" VALUES(1,2,2,'5eb8d8df9648e3d35c61',NULL,NULL,NULL,'2026-12-27 06:25:47.324535',NULL);
INSERT INTO "tasks" VALUES(1,3,3,'6310cb07c2bf9a3bc92a',NULL,NULL,NULL,'2026-12-27 06:25:47.501921',NULL);
INSERT INTO "tasks" VALUES(1,4,4,'054ff8abb7ce6fcfd2b6',NULL,NULL,NULL,'2026-12-27 06:25:47.672703',NULL);
INSERT INTO "tasks" VALUES(1,5,5,'3e67bada5463b9854336',NULL,NULL,NULL,'2026-12-27 06:25:47.819702',NULL);
INSERT INTO "tasks" VALUES(1,6,7,'b8881e4444923474267f',NULL,NULL,NULL,'2026-12-27 06:25:48.150917',NULL);
INSERT INTO "tasks" VALUES(1,7,8,'f50e125b5da16f24da18',NULL,NULL,NULL,'2026-12-27 06:25:48.564160',NULL);
INSERT INTO "tasks" VALUES(1,8,9,'efba09d1038bf3697c4f',NULL,NULL,NULL,'2026-12-27 06:25:48.795953',NULL);
INSERT INTO "tasks" VALUES(1,9,10,'9c35c8a9d09d65855b86',NULL,NULL,NULL,'2026-12-27 06:25:48.942988',NULL);
INSERT INTO "tasks" VALUES(1,10,11,'53c97241cf36c154372b',NULL,NULL,NULL,'2026-12-27 06:25:49.114026',NULL);
INSERT INTO "tasks" VALUES(1,11,12,'7b12629aadd6c29e3a76',NULL,NULL,NULL,'2026-12-27 06:25:49.260862',NULL);
CREATE TABLE terms (
	project_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	label TEXT NOT NULL, 
	text TEXT NOT NULL, 
	evidence JSON NOT NULL, 
	ruling TEXT, 
	changed INTEGER NOT NULL, 
	swayed INTEGER NOT NULL, 
	CONSTRAINT pk_terms PRIMARY KEY (project_id, "key", label), 
	CONSTRAINT fk_terms_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
INSERT INTO "terms" VALUES(1,'zetafog','Disease','Zetafog','{"support": 120, "added": 1, "concepts": {"MESH:D007565": 1}, "choices": [{"made_at": 1709283601.0, "annotation_id": 1, "concepts": ["MESH:D007565"]}]}',NULL,1,1);
INSERT INTO "terms" VALUES(1,'vrellosis','Disease','vrellosis','{"support": 120, "added": 1}',NULL,2,2);
INSERT INTO "terms" VALUES(1,'mumps','Disease','Mumps','{"support": 120, "added": 1, "concepts": {"see later": 1}, "choices": [{"made_at": 1709283605.0, "annotation_id": 3, "concepts": ["see later"]}]}',NULL,3,3);
INSERT INTO "terms" VALUES(1,'gout','Disease','gout','{}',NULL,6,6);
INSERT INTO "terms" VALUES(1,'she','Disease','She','{"support": 120, "added": 1}',NULL,6,6);
INSERT INTO "terms" VALUES(1,'pox','Disease','Pox','{"support": 120, "added": 1, "concepts": {"211": 1}, "choices": [{"made_at": 1709283613.0, "annotation_id": 7, "concepts": ["211"]}]}',NULL,7,7);
INSERT INTO "terms" VALUES(1,'acne','Disease','acne','{"support": 120, "added": 1}',NULL,8,8);
INSERT INTO "terms" VALUES(1,'scurvy','Disease','Scurvy','{}',NULL,14,14);
INSERT INTO "terms" VALUES(1,'rickets','Disease','Rickets','{"support": 120, "added": 1}',NULL,14,14);
INSERT INTO "terms" VALUES(1,'croup','Disease','Croup','{"support": 120, "added": 1}',NULL,15,15);
CREATE TABLE vector_sets (
	name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	count INTEGER NOT NULL, 
	folder TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_vector_sets PRIMARY KEY (name)
);
CREATE INDEX ix_adjudications_project_id_task_id ON adjudications (project_id, task_id);
CREATE INDEX ix_decisions_project_id ON decisions (project_id);
CREATE INDEX ix_lessons_project_id_key ON lessons (project_id, "key");
CREATE INDEX ix_models_project_id ON models (project_id);
CREATE INDEX ix_runs_project_id ON runs (project_id);
CREATE INDEX ix_suggestions_project_id_task_id ON suggestions (project_id, task_id);
CREATE INDEX ix_terms_project_id_changed ON terms (project_id, changed);
CREATE INDEX ix_revisions_document_id ON revisions (document_id);
CREATE INDEX ix_revisions_project_id_annotation_id ON revisions (project_id, annotation_id);
CREATE INDEX ix_revisions_project_id_task_id ON revisions (project_id, task_id);
CREATE INDEX ix_tasks_document_id ON tasks (document_id);
CREATE INDEX ix_tasks_project_id_rank ON tasks (project_id, rank);
CREATE INDEX ix_annotations_project_id_changed ON annotations (project_id, changed);
CREATE INDEX ix_annotations_project_id_task_id ON annotations (project_id, task_id);
CREATE INDEX ix_annotations_revision_id ON annotations (revision_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('projects',1);
COMMIT;
