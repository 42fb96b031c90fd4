// What can go wrong, and how to say it to someone who has never seen the API.

/** The service answered with an error. */
export class Refusal extends Error {
  constructor(status, message = "") {
    super(message);
    this.status = status;
  }
}

/** No answer came, so nobody knows whether the request arrived. */
export class Unreachable extends Error {}

const away = "The service cannot be reached just now.";

const byStatus = {
  401: "This token is not known to the service.",
  404: "This was not found. It may have been deleted, or belong to someone else.",
  413: "This is too long for the service. Shorten it and try again.",
  502: away,
  503: "The service is restarting, or cannot reach its store.",
  504: away,
};

/** For these the service's own words follow, since they say what to change. */
const leadByStatus = {
  400: "This was not accepted",
  403: "Your token may not do this",
  409: "Things have changed in the meantime",
  422: "This was refused",
  429: "A limit has been reached, so try again later",
};

const leadByKind = {
  outage: "The model could not be reached.",
  model: "The model gave no usable reply.",
  limit: "The run stopped at one of its limits.",
  policy: "A policy stopped the run.",
};

export function explain(error) {
  if (error instanceof Unreachable) return away;
  if (!(error instanceof Refusal)) return error.message;
  const lead = leadByStatus[error.status] ?? "Something went wrong in the service";
  return byStatus[error.status] ?? (error.message ? `${lead}: ${error.message}` : `${lead}.`);
}

/** For the `error` of a run's report. */
export function explainFailure({ kind }) {
  return leadByKind[kind] ?? "The run stopped with an error.";
}

/** Whether the same request would only be refused again. */
export function isLasting(error) {
  return error instanceof Refusal && error.status < 500 && ![408, 429].includes(error.status);
}
