import type { VNode } from "preact";
import { ifMatch, write } from "../core/api";
import { Action, Ask, Field } from "../parts/forms";
import { Badge, Empty } from "../parts/layout";
import { Name } from "../parts/name";
import { PagedTable } from "../parts/table";
import { AssigneeField, bodyOf, Due, DueField } from "./fields";
import type { Case, Task } from "./types";

function TaskFields({ of }: { of?: Task }): VNode {
  return (
    <>
      <Field name="title" label="Task" value={of?.title} required />
      <div class="columns">
        <AssigneeField value={of?.assignee_id} hint="A task does not let its assignee into the investigation." />
        <DueField value={of?.due_at} />
      </div>
    </>
  );
}

function TaskActions({ task, path }: { task: Task; path: string }): VNode {
  return (
    <>
      <Action run={() => write("PATCH", path, { done: !task.done }, ifMatch(task.etag))}>{task.done ? "Reopen" : "Mark done"}</Action>
      <Ask label="Change" title="Change the task" verb="Save" edit={{ path, etag: task.etag, body: bodyOf }}>
        <TaskFields of={task} />
      </Ask>
    </>
  );
}

export function Tasks({ path, editable }: Case): VNode {
  const tasks = `${path}/tasks`;
  return (
    <div class="stack tasks">
      <PagedTable<Task>
        path={tasks}
        columns={{
          Task: (task) => (task.done ? <s>{task.title}</s> : task.title),
          Status: (task) => <Badge of={task.done ? "done" : "open"} />,
          Assignee: (task) => <Name id={task.assignee_id} />,
          Due: (task) => <Due at={task.due_at} open={!task.done} />,
          "": (task) => editable && <TaskActions task={task} path={`${tasks}/${task.id}`} />,
        }}
        empty={<Empty title="No tasks yet">List what is left to do. A task also shows on its assignee's overview.</Empty>}
      />
      {editable && (
        <div>
          <Ask class="primary" label="Add a task" verb="Add" submit={(values) => write("POST", tasks, bodyOf(values))}>
            <TaskFields />
          </Ask>
        </div>
      )}
    </div>
  );
}
