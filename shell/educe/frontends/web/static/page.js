// The pages work without this. It adds the print button, and opens every reason for the printer.
for (const item of document.querySelectorAll(".print")) {
  item.hidden = false;
  item.addEventListener("click", () => window.print());
}
window.onbeforeprint = () => {
  for (const reason of document.querySelectorAll(".reasons details")) reason.open = true;
};
