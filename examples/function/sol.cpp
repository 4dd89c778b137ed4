class Solution {
public:
    int bestWindow(vector<int>& nums, int k) {
        int best = 0, sum = 0;
        for (int i = 0; i < (int)nums.size(); i++) {
            sum += nums[i];
            if (i >= k) sum -= nums[i - k];
            if (i >= k - 1) best = max(best, sum);
        }
        return best;
    }
};
