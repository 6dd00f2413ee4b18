// Each slider has a box for an exact figure, and either moves the other.
for (const slider of document.querySelectorAll(".slider")) {
  const [box, range] = slider.querySelectorAll("input");
  range.addEventListener("input", () => (box.value = range.value));
  box.addEventListener("input", () => box.value && (range.value = box.value));
}
