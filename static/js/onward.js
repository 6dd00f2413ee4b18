// Local storage belongs to this origin alone, port included, so the private path is safe there.
const { privatePath, onward } = document.currentScript.dataset;
if (privatePath) localStorage.setItem("private-path", privatePath);
const known = localStorage.getItem("private-path");
if (known) location.replace(known + onward + location.search + location.hash);
