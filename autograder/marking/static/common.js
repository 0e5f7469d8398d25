// What every page has: the marker's name, hidden names, calls to the server, and their failures.

export const $ = (selector) => document.querySelector(selector);

export async function call(name, asked) {
  const body = JSON.stringify({ marker: localStorage.marker ?? "", ...asked });
  const response = await fetch(`/api/${name}`, { method: "POST", body }).catch(() => {
    throw new Error("The server does not answer. Is `boostlab mark` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// It stays until it is dismissed. `actions` are further buttons, by their words.
export function complain(message, actions = {}) {
  const card = Object.assign(document.createElement("div"), { className: "card" });
  card.append(Object.assign(document.createElement("span"), { className: "wide typed", textContent: message }));
  for (const [textContent, act] of Object.entries({ ...actions, Dismiss: () => {} })) {
    const onclick = () => {
      card.remove();
      act();
    };
    card.append(Object.assign(document.createElement("button"), { textContent, onclick }));
  }
  $("#problems").append(card);
}

function showMarker() {
  $("#marker").textContent = $("#who-name").value = localStorage.marker ?? "";
  if (!localStorage.marker) $("#who").showModal();
}

function showNames() {
  $("#hide-names").checked = document.body.classList.toggle("hide-names", localStorage.names === "hidden");
}

$("#marker").onclick = () => $("#who").showModal();
$("#who form").onsubmit = () => {
  localStorage.marker = $("#who-name").value.trim();
};
$("#who").onclose = showMarker;
$("#hide-names").onchange = ({ target }) => {
  localStorage.names = target.checked ? "hidden" : "shown";
  target.blur();
  showNames();
};
showMarker();
showNames();
