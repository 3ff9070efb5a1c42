// The pages before sign-in load no Alpine.js, so they apply the admin's stored theme themselves.
{
  const theme = localStorage.getItem("adminTheme");
  const preferred = theme !== '"light"' && matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.classList.toggle("dark", theme === '"dark"' || preferred);
}
