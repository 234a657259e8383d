const chart = document.getElementById('chart');
document.getElementById('zoom').addEventListener('input', event => {
  const view = chart.parentElement;
  const middle = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
  chart.style.width = 100 * 2 ** event.target.value + '%';
  view.scrollLeft = middle * view.scrollWidth - view.clientWidth / 2;
});
chart.addEventListener('pointerover', event => {
  if (event.target.title) {
    document.getElementById('detail').textContent = event.target.title;
  }
});
