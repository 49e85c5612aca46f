// Work that has not been submitted, kept in the browser. A tab finds its own, and a new tab the last that any had.

/** @typedef {{digest: string, basis: Task["basis"], sheet: Sheet, begun: boolean, seconds: number}} Unsent */

/** @param {Project} project @param {Task} task */
function name(project, task) {
  return `curaloop unsent ${project.key} ${project.curator.id} ${task.id}`;
}

/** Throws if the browser has no room. @param {Project} project @param {Task} task @param {Unsent} work */
export function keep(project, task, work) {
  const stored = JSON.stringify(work);
  for (const storage of [sessionStorage, localStorage]) storage.setItem(name(project, task), stored);
}

/** @param {Project} project @param {Task} task @returns {Unsent | null} */
export function find(project, task) {
  return JSON.parse(sessionStorage.getItem(name(project, task)) ?? localStorage.getItem(name(project, task)) ?? "null");
}

/** Another tab's work stays. @param {Project} project @param {Task} task */
export function forget(project, task) {
  const key = name(project, task);
  if (localStorage.getItem(key) === sessionStorage.getItem(key)) localStorage.removeItem(key);
  sessionStorage.removeItem(key);
}
